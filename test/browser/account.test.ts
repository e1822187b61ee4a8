import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { codeFor, PASSWORD, signedUp } from '../accounts/support/visitor.ts';
import { apiClient } from '../support/installation.ts';
import { atEachSize, describeDashboard } from './support/dashboard.ts';
import { MARKUP } from './support/names.ts';

describeDashboard('the account and admin pages', (dashboard) => {
  const openTab = (tab, name) => tab.page.getByRole('tab', { name }).click();

  atEachSize((size) => {
    test('a profile is changed, and a token made and revoked', async () => {
      const tab = await dashboard.openSignedIn(size, '/account');
      await tab.fill({ Name: MARKUP });
      await tab.press('Save profile');
      await tab.sees('Profile saved');
      expect((await tab.user.get('me')).name).toBe(MARKUP);
      await tab.check('profile');

      await openTab(tab, 'Tokens');
      await tab.press('New token');
      await tab.fill({ Name: MARKUP });
      await tab.press('Create token');
      const script = apiClient(dashboard.sojourn.url, await tab.field('Token').inputValue());
      expect((await script.get('me')).id).toBe(tab.user.id);
      await tab.check('new-token');
      await tab.press('Done');
      await tab.dialogClosed();
      await tab.check('tokens');
      await tab.press(`Revoke ${MARKUP}`);
      await tab.press('Revoke token');
      await tab.dialogClosed();
      expect((await script.request('GET', 'me')).status).toBe(401);
    });

    test('a new password and two-factor codes are asked for at the next sign-in', async () => {
      const tab = await dashboard.openSignedIn(size, '/account/security');
      const password = 'a new long password';
      await tab.press('Change password');
      await tab.fill({ 'Your password': PASSWORD, 'New password': password });
      await tab.press('Save password');
      await tab.dialogClosed();

      await tab.press('Set up codes');
      await tab.fill({ 'Your password': password });
      await tab.press('Continue');
      const key = await tab.field('Key').inputValue();
      await tab.check('two-factor');
      await tab.fill({ Code: codeFor(key) });
      await tab.press('Turn on');
      expect((await tab.field('Recovery codes').inputValue()).split('\n')).toHaveLength(10);
      await tab.press('I have saved them');

      const other = await dashboard.open(size, '/account/security');
      await other.fill({ 'E-mail address': tab.user.email, Password: password });
      await other.press('Sign in');
      await other.fill({ Code: codeFor(key) });
      await other.check('code');
      await other.press('Sign in');
      await other.sees('This browser');
      await other.check('security');
      await other.press('Sign out the others');
      await other.press('Sign them out');
      await other.dialogClosed();

      tab.expectRefusal(401);
      await openTab(tab, 'Tokens');
      await tab.isAt('Sign in');
    });

    test('history is shortened and erased, and the account exported and deleted', async () => {
      const tab = await dashboard.openSignedIn(size, '/account/data');
      const place = await tab.user.post('places', { name: 'Library', lat: 48.5, lon: 9.25, radius: 80 });
      await tab.user.post('checkins', {
        placeId: place.id,
        arrivedAt: '2020-03-04T09:30:00Z',
        leftAt: '2020-03-04T09:45:00Z',
      });
      await tab.field('Keep positions for').selectOption('7 days');
      await tab.press('Save and erase');
      await tab.sees('Saved.');
      expect((await tab.user.get('history/settings')).days).toBe(7);
      await tab.check('data');

      await tab.press('Choose times');
      await tab.fill({ From: '2020-03-04T10:00', Until: '2020-03-04T11:00' });
      await tab.check('erase');
      await tab.press('Erase for good');
      await tab.sees('1 visit went with it');
      await tab.press('Done');
      await tab.dialogClosed();
      await tab.sees('Erased');
      await tab.check('off-record');
      await tab.page.getByRole('button', { name: /^Lift .*2020/ }).click();
      await tab.check('lift');
      await tab.press('Lift erasure');
      await tab.sees('No times yet');

      const [download] = await Promise.all([
        tab.page.waitForEvent('download'),
        tab.page.getByRole('button', { name: 'Download' }).click(),
      ]);
      expect(JSON.parse(readFileSync(await download.path(), 'utf8')).places).toMatchObject([{ name: 'Library' }]);

      await tab.press('Delete account');
      await tab.fill({ 'Your password': PASSWORD });
      await tab.field('I understand that this cannot be undone').check();
      await tab.check('delete');
      await tab.press('Delete for good');
      await tab.isAt('Sign in');
      expect((await tab.user.request('GET', 'me')).status).toBe(401);
    });

    test('an administrator invites, suspends, caps and deletes', async () => {
      const admin = await dashboard.admin();
      const user = await signedUp(dashboard.sojourn, admin);
      const tab = await dashboard.openSignedIn(size, '/admin');
      await tab.isAt('Page not found');
      await admin.patch(`admin/users/${tab.user.id}`, { role: 'admin' });
      await tab.page.reload();

      await tab.press(`Manage ${user.email}`);
      await tab.fill({ Places: '5' });
      await tab.page.getByRole('switch', { name: 'Suspended' }).press('Space');
      await tab.check('manage-user');
      await tab.press('Save');
      await tab.dialogClosed();
      expect(await admin.get(`admin/users/${user.id}`)).toMatchObject({ suspended: true, caps: { places: 5 } });
      await tab.check('users');

      await tab.press(`Manage ${user.email}`);
      await tab.press('Delete user');
      await tab.fill({ 'Your password': PASSWORD });
      await tab.press('Delete for good');
      await tab.sees(`Deleted ${user.email}`);
      expect((await admin.request('GET', `admin/users/${user.id}`)).status).toBe(404);

      await openTab(tab, 'Invitations');
      await tab.press('Invite someone');
      await tab.fill({ 'E-mail address': user.email });
      await tab.press('Make link');
      const link = await tab.field('Invitation link').inputValue();
      expect((await admin.get('admin/invitations')).items).toContainEqual(
        expect.objectContaining({ link, email: user.email }),
      );
      await tab.press('Done');
      await tab.dialogClosed();
      await tab.check('invitations');
    });
  });
});
