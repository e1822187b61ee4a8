import { text } from 'node:stream/consumers';
import { openPlatform } from '@sojourn/operations';
import { deadLetter } from '@sojourn/tracking';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { startSwarm } from '../destinations/stand-ins/swarm.ts';
import { startTracker, TOKEN } from '../sources/trackers.ts';
import { east, ORIGIN, pairPhone } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { atEachSize, describeDashboard } from './support/dashboard.ts';
import { FORMULA, MARKUP } from './support/names.ts';

const SLOW = { timeout: 180_000 };
const DAY_MS = 86_400_000;

let swarm;

async function startServices() {
  swarm = await startSwarm();
  return swarm.env;
}

afterAll(() => swarm?.close());

/** Adds Swarm through its OAuth page, where a new account agrees. */
async function connectSwarm(tab) {
  const account = swarm.open();
  await tab.page.route(`${swarm.url}/oauth2/authenticate*`, (route) =>
    route.continue({ url: `${route.request().url()}&account=${account.id}` }),
  );
  await tab.press('Foursquare Swarm');
  await tab.fill({ Name: MARKUP });
  await tab.press('Connect');
  await tab.page.getByRole('button', { name: 'Add from my venues' }).waitFor();
  await tab.isAt(MARKUP);
  return account;
}

/** Names the day of a check-in near ORIGIN, since midnight may pass while a test runs. */
const timelineOf = ({ arrivedAt }) =>
  `/timeline?day=${new Date(arrivedAt).toLocaleDateString('sv', { timeZone: 'Europe/Paris' })}`;

async function spendNightAt(dashboard, user, position) {
  const phone = await pairPhone(user, dashboard.sojourn.url);
  await phone.report({ ...position, time: Math.floor(Date.now() / DAY_MS - 1) * DAY_MS });
  await until('the night', async () => (await user.get('history/nights')).items.length > 0);
}

describeDashboard(
  'destinations, the timeline, devices and status',
  (dashboard) =>
    atEachSize((size) => {
      test('a place is switched on after a warning, and its check-in is resent and undone', SLOW, async () => {
        const tab = await dashboard.openSignedIn(size);
        const { page, user } = tab;
        await spendNightAt(dashboard, user, ORIGIN);
        const home = await user.post('places', { name: FORMULA, ...ORIGIN });
        await page.goto('/destinations');
        const account = await connectSwarm(tab);

        await page.getByRole('switch', { name: `Send ${FORMULA}` }).press('Space');
        await tab.sees(`You have lately spent nights at ${FORMULA}`);
        await tab.sees(`At ${FORMULA}.`);
        await tab.fill({ 'Search venues nearby': 'Corner' });
        await page.getByRole('radio', { name: 'Corner Cafe' }).check();
        await tab.check('opt-in');
        expect((await user.get('destinations')).items).toMatchObject([{ optedInPlaces: [] }]);
        await tab.press('Switch on');
        await tab.dialogClosed();
        await tab.press('Send a test');
        await tab.sees('The test passed. The connection works. Nothing was posted.');
        await tab.check('destination');

        account.fault = 'refusal';
        const checkin = await user.post('checkins', { placeId: home.id });
        await until('the refusal', async () => (await user.get('deliveries?state=failed')).items.length > 0);
        await tab.goTo('Destinations');
        await tab.sees(/^Pending$/);
        await tab.check('destinations');

        await page.goto(timelineOf(checkin));
        await page.getByRole('button', { name: /#1.*Failed/ }).press('Enter');
        await tab.press('Resend');
        await tab.press('Send it');
        await tab.sees(/^Sent$/);
        expect(account.posts).toMatchObject([{ venue: { id: 'v1' } }]);
        await page.getByRole('button', { name: /attempts$/ }).click();
        await tab.sees('Sending: refused');
        await tab.check('timeline');

        await tab.press('Undo');
        await tab.sees(`Sojourn will try to take it down from ${MARKUP}.`);
        await tab.press('Undo check-in');
        await until('the post to go', () => account.posts.length === 0);
        expect((await user.request('GET', `checkins/${checkin.id}`)).status).toBe(404);
      });

      test("a visit is found, corrected in its place's zone, and exported", SLOW, async () => {
        const tab = await dashboard.openSignedIn(size);
        const { page, user } = tab;
        const tokyo = await user.post('places', { name: FORMULA, lat: 35.7, lon: 139.7 });
        const other = await user.post('places', { name: MARKUP, ...east(0) });
        const times = { arrivedAt: '2026-03-04T01:00:20.000Z', leftAt: '2026-03-04T02:00:00.000Z' };
        const { id } = await user.post('checkins', { placeId: tokyo.id, ...times });
        await page.goto(timelineOf(await user.post('checkins', { placeId: other.id })));
        await tab.sees(MARKUP);
        await tab.press('Search');
        await page.keyboard.type('1+1');
        await page.getByText(MARKUP).waitFor({ state: 'detached' });
        await page.getByRole('button', { name: /4 Mar 2026, 10:00 GMT\+9/ }).click();
        await tab.press('Correct');
        await tab.fill({ Left: '2026-03-04T11:30' });
        await tab.press('Save');
        await tab.sees('1 h 30 min');
        expect(await user.get(`checkins/${id}`)).toMatchObject({ ...times, leftAt: '2026-03-04T02:30:00.000Z' });

        await tab.dialogClosed();
        await tab.press('Export');
        const saving = page.waitForEvent('download');
        await page.getByRole('menuitem', { name: 'These results as CSV' }).click();
        const csv = await text(await (await saving).createReadStream());
        expect(csv.trim().split('\r\n').slice(1)).toEqual([expect.stringContaining(`"'${FORMULA}"`)]);
      });

      test('a tracker brings its zones, and a phone is revoked', SLOW, async () => {
        const tracker = await startTracker('home-assistant');
        onTestFinished(() => tracker.close());
        const tab = await dashboard.openSignedIn(size);
        const { page, user } = tab;
        await user.post('devices', { name: MARKUP });
        await page.goto('/devices');
        await tab.press('Add a tracker');
        await tab.fill({ Address: tracker.url, Token: TOKEN });
        await tab.press('Connect');
        await tab.press('Start polling');
        await tab.dialogClosed();
        await tab.press('Manage Me');
        await tab.press('Add its zones as places');
        await tab.press('Add as places');
        await tab.sees('Added 1 place.');
        await tab.dialogClosed();

        await tab.sees(MARKUP);
        await tab.check('devices');

        await tab.press(`Manage ${MARKUP}`);
        await tab.press('Revoke');
        await tab.press('Revoke and remove');
        await tab.sees('No phone is paired');
      });

      test('an administrator sees the status, holds a kind and drops a dead letter', SLOW, async () => {
        const tab = await dashboard.openSignedIn(size);
        const admin = await dashboard.admin();
        await admin.patch(`admin/users/${tab.user.id}`, { role: 'admin' });
        const platform = await openPlatform({ ...dashboard.sojourn.env, SOJOURN_LOG_LEVEL: 'silent' });
        onTestFinished(() => platform.close());
        await deadLetter(platform, 'inputs', { partition: 0, body: FORMULA }, new Error(MARKUP));
        await tab.page.goto('/admin/status');
        await tab.sees('on the embedded backend');
        const hold = tab.page.getByRole('switch', { name: 'Hold Mastodon' });
        await hold.press('Space');
        await tab.sees('Deliveries are held for mastodon');
        await tab.sees(MARKUP);
        await tab.check('status');
        await hold.press('Space');
        await until('the release', async () => (await admin.get('admin/status')).heldKinds.length === 0);

        await tab.press('Show the message');
        await tab.press('Show it');
        await tab.sees(FORMULA);
        await tab.press('Close');
        await tab.dialogClosed();
        await tab.press('Drop');
        await tab.press('Drop it');
        await tab.sees('Every service is running');
      });
    }),
  startServices,
);
