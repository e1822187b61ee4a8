import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { requireProgram } from '../../infra/test-servers/programs.ts';
import { newEmail, PASSWORD, signedUp } from '../accounts/support/visitor.ts';
import { startPushService } from '../destinations/stand-ins/push.ts';
import { east, ORIGIN } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { startWebhookReceiver } from '../support/webhook-receiver.ts';
import { describeDashboard, LAPTOP, launchBrowser, PHONE } from './support/dashboard.ts';
import { MARKUP } from './support/names.ts';
import { subscribeAtStandIn } from './support/push.ts';
import { phoneFrom } from './support/walks.ts';

let service;
beforeAll(async () => {
  service = await startPushService();
});
afterAll(() => service?.close());

const follow = ({ page }, name) => page.getByRole('link', { name, exact: true }).click();
const openTab = ({ page }, name) => page.getByRole('tab', { name }).click();

async function submit(tab, name) {
  await tab.press(name);
  await tab.dialogClosed();
}

describeDashboard('households', (dashboard) => {
  test('two people set up a group on phones, and one is told of the other’s arrival', {
    timeout: 180_000,
  }, async () => {
    // The headless shell has no notifications.
    const browser = await launchBrowser(requireProgram('chromium'));
    onTestFinished(() => browser.close());
    const parent = await dashboard.openSignedIn(PHONE, undefined, { permissions: ['notifications'] }, browser);
    await (await dashboard.admin()).patch(`admin/users/${parent.user.id}`, { role: 'admin' });
    await parent.user.patch('me', { name: 'Parent' });
    const subscriptions = await subscribeAtStandIn(service, parent.page.context());
    await parent.page.goto('/groups');
    await parent.press('New group');
    await parent.fill({ Name: 'Family' });
    await parent.press('Make group');
    await follow(parent, 'Add a place');
    await parent.fill({ 'Find a place': `${ORIGIN.lat}, ${ORIGIN.lon}` });
    await parent.page.keyboard.press('Enter');
    await parent.fill({ Name: 'School', Dwell: '0' });
    await parent.press('Save place');
    await parent.sees('Shared by nobody');
    await follow(parent, 'Family');
    await openTab(parent, 'Members');
    await parent.press('Invite someone');
    await parent.press('Make invitation');
    const link = await parent.field('Invitation link').inputValue();
    await submit(parent, 'Done');

    const child = await dashboard.open(PHONE, link);
    await child.sees('Parent invites you to Family');
    await child.fill({ Name: 'Child', 'E-mail address': newEmail(), Password: PASSWORD });
    await child.press('Create account');
    await child.isAt('Welcome to Family');
    await child.press('Review School');
    await child.sees('passing through can count');
    await child.check('group-agreement');
    await submit(child, 'Share this place');
    await child.press('Continue');
    await child.page.getByRole('button', { name: 'Pair a phone', exact: true }).click();
    await child.press('Show the set-up');
    const send = phoneFrom(await child.page.getByRole('link', { name: 'Open in OwnTracks' }).getAttribute('href'));

    await parent.page.reload();
    await openTab(parent, 'Following');
    await parent.page.getByRole('switch', { name: 'Arrivals of Child at School' }).click();
    await parent.sees('You will hear nothing until you have a channel');
    await parent.page.getByRole('switch', { name: 'Notifications in this browser' }).click();
    await parent.sees('Send this group’s news to');
    expect(await parent.page.getByText('You will hear nothing').count()).toBe(0);

    const time = Math.ceil(Date.now() / 1000) * 1000;
    await send([0, 6000].map((later) => ({ ...east(0), time: time + later })));
    await submit(child, 'Done');
    await child.sees('You are all set');
    const { text } = await until('the news', () => subscriptions[0].posts[0]);
    expect(text).toMatch(/^Child reached School at \d\d:\d\d/);
    await openTab(parent, 'Today');
    await parent.sees(/^At School since/);
    await parent.press('Expect someone');
    await parent.press('Add days off');
    await parent.fill({ 'First day off': '2099-07-20', 'Last day off': '2099-08-31' });
    await submit(parent, 'Save');
    await parent.sees('Child at School by 09:00 on weekdays');
    await parent.check('group-today');

    await follow(child, 'Go to the group');
    await child.press('Days off: You at School by 09:00 on weekdays');
    await child.press('Remove these days off');
    await submit(child, 'Save');
    const [{ id }] = (await parent.user.get('groups')).items;
    expect((await parent.user.get(`groups/${id}/expectations`)).items).toMatchObject([{ daysOff: [] }]);
    await openTab(child, 'Sharing');
    await child.sees('Follows your arrivals at School.');
    await child.sees('· for Parent');
    await child.check('group-sharing');

    await openTab(child, 'Members');
    await child.press('Leave the group');
    await child.press('Leave now');
    await child.sees('You are in no group');
    expect((await parent.user.get(`groups/${id}/checkins`)).items).toEqual([]);
  });

  test('a member signs in from the link, and agrees only to the outline that was shown', async () => {
    const owner = await dashboard.admin();
    const group = `groups/${(await owner.post('groups', { name: MARKUP })).id}`;
    const place = await owner.post(`${group}/places`, { name: 'District', ...east(0), radius: 900 });
    const reshape = (radius) => owner.patch(`${group}/places/${place.id}`, { radius });
    const shared = async () => (await owner.get(`${group}/members`)).items[1].places;
    const { link } = await owner.post(`${group}/invitations`, { createsAccount: false });
    const { email } = await signedUp(dashboard.sojourn, owner);
    const tab = await dashboard.open(PHONE, link);
    await tab.fill({ 'E-mail address': email, Password: PASSWORD });
    await tab.press('Sign in');
    await tab.press('Join the group');

    await tab.press('Review District');
    await tab.sees('900 m in radius');
    await reshape(30);
    tab.expectRefusal(409);
    await tab.press('Share this place');
    await tab.sees('was changed while you were looking');
    await tab.sees('30 m in radius');
    expect(await shared()).toEqual([]);
    await submit(tab, 'Share this place');
    expect(await shared()).toEqual([place.id]);

    await tab.goTo('Places');
    await tab.page.getByRole('link', { name: `Belongs to ${MARKUP}` }).click();
    await tab.press('Edit');
    await tab.isAt('Edit place');
    expect(await tab.page.getByText(/^(Radius|Dwell|Private|Delete)$/).count()).toBe(0);

    await reshape(40);
    await tab.page.goto(`/${group}`);
    await tab.sees('District has changed');
    await tab.press('Leave it unshared');
    await tab.page.getByText('District has changed').waitFor({ state: 'detached' });
    expect(await shared()).toEqual([]);
  });

  test('an owner is warned before ending agreements, and tests a destination of the group', async () => {
    const receiver = await startWebhookReceiver();
    onTestFinished(() => receiver.close());
    const tab = await dashboard.openSignedIn(LAPTOP);
    const { user, page } = tab;
    const group = `groups/${(await user.post('groups', { name: 'Flat' })).id}`;
    const place = await user.post(`${group}/places`, { name: 'Home', ...east(0) });
    await user.put(`${group}/sharing`, { places: [place.id] });
    await page.goto(`/${group}/places/${place.id}`);
    await tab.fill({ Radius: '60' });
    await tab.sees('Saving ends every agreement');
    await tab.press('Save place');
    await tab.sees('Home has changed');

    await openTab(tab, 'Destinations');
    await tab.press('Webhook');
    await tab.fill({ Address: receiver.url });
    await tab.press('Add destination');
    await tab.press('Done');
    await tab.press('Send a test');
    await tab.sees('The test passed');
    expect((await user.get(`${group}/destinations`)).items).toHaveLength(1);
    expect((await user.get('destinations')).items).toEqual([]);

    await follow(tab, 'Destinations of Flat');
    await tab.sees('Gets every shared place');
    await tab.check('group-manage');
    await openTab(tab, 'Settings');
    await tab.press('Delete the group');
    await tab.press('Delete for everyone');
    await tab.sees('You are in no group');
  });

  test('a user expects themselves at a place, and joins a group by a typed code', async () => {
    const owner = await dashboard.admin();
    const { id } = await owner.post('groups', { name: 'Club' });
    const { code } = await owner.post(`groups/${id}/invitations`, {});
    const tab = await dashboard.openSignedIn(PHONE);
    const place = await tab.user.post('places', { name: 'Gym', ...east(0) });
    await tab.page.goto(`/places/${place.id}/visits`);
    await tab.press('Expect me here');
    await tab.press('sat');
    await submit(tab, 'Save');
    await tab.sees('You at Gym by 09:00 on Mon, Tue, Wed, Thu, Fri and Sat');

    await tab.goTo('Groups');
    await tab.press('Join with a code');
    await tab.fill({ 'Invitation code': code.toLowerCase().replaceAll('-', ' ') });
    await tab.press('Continue');
    await tab.press('Join the group');
    await tab.isAt('Welcome to Club');
  });
});
