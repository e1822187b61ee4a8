import { openPlatform } from '@sojourn/operations';
import { deadLetter } from '@sojourn/tracking';
import { expect, onTestFinished, test } from 'vitest';
import { codeFor, newEmail, PASSWORD, signedUp, Visitor } from '../accounts/support/visitor.ts';
import { east, outing } from '../support/phone.ts';
import { atEachSize, describeDashboard, LAPTOP, PHONE } from './support/dashboard.ts';
import { phoneOf } from './support/walks.ts';

/** The labels of the buttons that something clips, or that reach past the side of the window. */
function cutOffButtons({ page }) {
  return page.locator('.mantine-Button-label, .mantine-Modal-close, nav button').evaluateAll((labels) => {
    const isCut = (label) => {
      const range = document.createRange();
      range.selectNodeContents(label);
      const { left, right } = range.getBoundingClientRect();
      for (let box = label; box; box = box.parentElement) {
        const clips = box === document.documentElement || getComputedStyle(box).overflowX !== 'visible';
        const edges = box.getBoundingClientRect();
        if (clips && (left < edges.left - 1 || right > edges.right + 1)) return true;
      }
      return false;
    };
    const visible = labels.filter((label) => label.checkVisibility());
    if (visible.length === 0) throw new Error('No button was found.');
    return visible.filter(isCut).map((label) => label.ariaLabel ?? label.textContent);
  });
}

describeDashboard('forms, links and buttons', (dashboard) => {
  const newUser = async (email) => signedUp(dashboard.sojourn, await dashboard.admin(), email);

  async function openAsAdministrator(size, path) {
    const tab = await dashboard.openSignedIn(size);
    await (await dashboard.admin()).patch(`admin/users/${tab.user.id}`, { role: 'admin' });
    if (path) await tab.page.goto(path);
    return tab;
  }

  test('a double tap makes one token, and does not dismiss it', async () => {
    const tab = await dashboard.openSignedIn(LAPTOP, '/account/tokens');
    const button = (name) => tab.page.getByRole('button', { name });
    await tab.press('New token');
    await tab.fill({ Name: 'Script' });
    await button('Create token').evaluate((submit) => [submit.click(), submit.click()]);
    // The second tap of two, where the server has answered between them.
    await button('Done').dispatchEvent('click', { detail: 2 });
    await tab.press('Done');
    await tab.dialogClosed();
    expect((await tab.user.get('me/tokens')).items.filter(({ name }) => name === 'Script')).toHaveLength(1);
  });

  test('a profile that was left open does not put back an old address', async () => {
    const tab = await dashboard.openSignedIn(LAPTOP, '/account');
    await tab.fill({ Name: 'Renamed' });
    const [elsewhere, email] = [new Visitor(dashboard.sojourn.url), newEmail()];
    await elsewhere.signIn(tab.user.email);
    await elsewhere.request('PATCH', 'me', { email });
    await tab.press('Save profile');
    await tab.sees('Profile saved');
    expect(await tab.user.get('me')).toMatchObject({ name: 'Renamed', email });
  });

  test('a history period that was raised elsewhere is not shortened unwarned', async () => {
    const tab = await dashboard.openSignedIn(LAPTOP, '/account/data');
    await tab.field('Keep positions for').selectOption('30');
    await tab.user.request('PUT', 'history/settings', { days: 90 });
    await tab.press('Save');
    await tab.sees('This erases positions and unnamed stays older than 30 days, for good.');
    expect((await tab.user.get('history/settings')).days).toBe(90);
  });

  test("an administrator's form keeps newer changes, and asks before it erases", async () => {
    const user = await newUser();
    const tab = await openAsAdministrator(PHONE, '/admin');
    const path = `admin/users/${user.id}`;
    await tab.press(`Manage ${user.email}`);
    await tab.field('Places').clear();
    await tab.field('Places').pressSequentially('1,5');
    expect(await tab.field('Places').evaluate(({ value, validity }) => [value, validity.valid])).toEqual([
      '1,5',
      false,
    ]);
    await tab.fill({ Places: '5', 'Days of history': '30' });
    await user.request('PUT', 'history/settings', { days: 90 });
    await tab.user.patch(path, { suspended: true, caps: { devices: 7 } });
    await tab.press('Save');
    await tab.sees('This erases their positions older than 30 days, for good.');
    expect((await tab.user.get(path)).historyDays).toBe(90);

    await tab.fill({ 'Days of history': '0' });
    await tab.sees('This erases all their positions, for good.');
    await tab.check('erase-history');
    await tab.press('Save and erase');
    await tab.dialogClosed();
    expect(await tab.user.get(path)).toMatchObject({
      suspended: true,
      historyDays: 0,
      caps: { places: 5, devices: 7 },
    });
  });

  test('a dead letter names its user by address, and the last administrator is warned before leaving', async () => {
    const tab = await openAsAdministrator(PHONE);
    const platform = await openPlatform({ ...dashboard.sojourn.env, SOJOURN_LOG_LEVEL: 'silent' });
    onTestFinished(() => platform.close());
    await deadLetter(
      platform,
      'inputs',
      { partition: 0, body: JSON.stringify([[tab.user.id, {}]]) },
      new Error('Broken'),
    );
    await tab.page.goto('/admin/status');
    await tab.sees(`for ${tab.user.email}`);

    await tab.page.goto('/account/data');
    await tab.isAt('Account');
    const others = (await tab.user.get('admin/users')).items.filter(
      ({ id, role }) => role === 'admin' && id !== tab.user.id,
    );
    const setRoles = (role) => Promise.all(others.map(({ id }) => tab.user.patch(`admin/users/${id}`, { role })));
    onTestFinished(() => setRoles('admin'));
    await setRoles('user');
    await tab.press('Delete account');
    await tab.sees('You are the last administrator');
    await tab.check('last-administrator');
  });

  test("someone else's link asks before signing out, and a spent one says so at once", async () => {
    const [admin, owner] = [await dashboard.admin(), await newUser()];
    const tab = await dashboard.openSignedIn(PHONE, (await admin.post('admin/invitations', {})).link);
    await tab.isAt('Sign out first?');
    await tab.page.getByRole('link', { name: `Stay signed in as ${tab.user.email}` }).waitFor();

    await tab.page.goto((await admin.post(`admin/users/${owner.id}/reset-link`, {})).link);
    await tab.sees(`sets the password of ${owner.email}`);
    await tab.check('sign-out-first');
    await tab.press('Sign out and continue');
    await tab.fill({ 'New password': PASSWORD });
    await tab.press('Set password');
    await tab.isAt('Your password is set');
    expect(await (await tab.page.request.get('/api/v1/auth/session')).json()).toEqual({ user: null });

    tab.expectRefusal(400);
    await tab.page.reload();
    await tab.isAt('This link does not work');
  });

  test('the code after a used one signs in, and a sign-in that has ended starts again', async () => {
    const owner = await newUser();
    const key = new URL((await owner.post('me/two-factor', { password: PASSWORD })).body.uri).searchParams.get(
      'secret',
    );
    await owner.post('me/two-factor/confirm', { code: codeFor(key) });
    const tab = await dashboard.open(LAPTOP, '/account');
    const submit = async (fields) => {
      await tab.fill(fields);
      await tab.press('Sign in');
    };
    await submit({ 'E-mail address': owner.email, Password: PASSWORD });
    await tab.isAt('Enter your code');
    await tab.page.context().clearCookies();
    tab.expectRefusal(401);
    await submit({ Code: codeFor(key) });
    await tab.sees('Sign in again');
    await submit({ 'E-mail address': owner.email, Password: PASSWORD });

    const elsewhere = new Visitor(dashboard.sojourn.url);
    await elsewhere.signIn(owner.email);
    const usedAt = Date.now();
    expect((await elsewhere.post('auth/code', { code: codeFor(key, usedAt) })).status).toBe(204);
    tab.expectRefusal(400);
    await submit({ Code: codeFor(key, usedAt) });
    await tab.sees('That code has been used');
    await submit({ Code: codeFor(key, Date.now() + 30_000) });
    await tab.isAt('Account');
  });

  atEachSize((size) => {
    test('large text and long words cut off no button', async () => {
      const { email } = await newUser(`${'w'.repeat(60)}${size.width}@${'m'.repeat(60)}.example.org`);
      const tab = await openAsAdministrator(size);
      const { page, user } = tab;
      await user.post('places', { name: 'Library', ...east(0), mode: 'ask', dwell: 0 });
      await (await phoneOf(dashboard, tab)).walk(outing([[2, 0]]));
      const devTools = await page.context().newCDPSession(page);
      await devTools.send('Page.setFontSizes', { fontSizes: { standard: 28 } });

      for (const [path, text] of [
        ['/', 'Yes, check in'],
        ['/timeline', 'Today'],
        ['/admin', email],
      ]) {
        await page.goto(path);
        await tab.sees(text);
        expect(await cutOffButtons(tab), path).toEqual([]);
      }
      expect(await page.locator('html').evaluate((root) => getComputedStyle(root).fontSize)).toBe('28px');
      await tab.press(`Manage ${email}`);
      await tab.sees('Reset password');
      expect(await cutOffButtons(tab)).toEqual([]);
      await page.getByRole('button', { name: 'Reset password' }).click({ trial: true });
      await tab.press('Close');

      await page.getByRole('tab', { name: 'Invitations' }).click();
      await tab.press('Invite someone');
      await tab.fill({ 'E-mail address': email });
      tab.expectRefusal(400);
      await tab.press('Make link');
      await tab.sees('There is already a user');
      expect(await cutOffButtons(tab)).toEqual([]);
      expect(await page.getByRole('dialog').evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
      await tab.check('long-words');
    });
  });
});
