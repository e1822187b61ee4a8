import { getUser } from '@sojourn/accounts';
import { planDeliveries } from '@sojourn/delivery';
import { visits } from '@sojourn/journal';
import { openPlatform } from '@sojourn/operations';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { startSwarm } from '../destinations/stand-ins/swarm.ts';
import { agreeTo, visitAt } from '../destinations/world.ts';
import { startTracker } from '../sources/trackers.ts';
import { east, outing } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { describeDashboard, LAPTOP, PHONE } from './support/dashboard.ts';
import { phoneOf } from './support/walks.ts';

const SLOW = { timeout: 180_000 };

let swarm;

async function startServices() {
  swarm = await startSwarm();
  return swarm.env;
}

afterAll(() => swarm?.close());

/** Records a check-in that rests on a single fix, which friends see only after a yes. */
async function arriveWeakly({ sojourn }, user, place) {
  const platform = await openPlatform({ ...sojourn.env, SOJOURN_PUBLIC_URL: sojourn.url, SOJOURN_LOG_LEVEL: 'silent' });
  const visit = visitAt(user.id, place, { weak: true });
  await platform.store.put(visits, user.id, visit.id, visit);
  await planDeliveries(platform, await getUser(platform.store, user.id), visit, 'arrival');
  await platform.close();
  await until('the question', async () => (await user.get('deliveries?state=asking')).items.length > 0);
}

describeDashboard(
  'choices about places, deliveries and trackers',
  (dashboard) => {
    test('places are sent in bulk, and a delivery is approved, taken down or dismissed', SLOW, async () => {
      const tab = await dashboard.openSignedIn(PHONE);
      const { page, user } = tab;
      const cafe = await user.post('places', { name: 'Corner Cafe', ...east(0) });
      const park = await user.post('places', { name: 'Park', ...east(900) });
      const { id } = await user.post('destinations', { kind: 'swarm', name: 'Friends' });
      const account = swarm.open();
      await agreeTo(user, id, account);

      await page.goto('/places');
      await tab.press('Select');
      await page.getByRole('checkbox', { name: /^Select all/ }).check();
      await tab.press('Change');
      await tab.field('Friends').selectOption('Send');
      await tab.press('Change 2 places');
      await tab.dialogClosed();
      expect((await user.get(`destinations/${id}`)).optedInPlaces).toEqual([cafe.id, park.id]);

      await page.goto(`/places/${cafe.id}`);
      await tab.press('Choose venue');
      await page.getByRole('radio', { name: 'Corner Cafe' }).check();
      await tab.press('Save venue');
      await tab.sees('Venue: Corner Cafe');
      await tab.dialogClosed();
      await tab.isAt('Edit place');

      await arriveWeakly(dashboard, user, cafe);
      await page.goto(`/destinations/${id}/deliveries`);
      await tab.press('Post it');
      await tab.sees(/^Sent$/);
      expect(account.posts).toHaveLength(1);
      await tab.press('Take down');
      await tab.press('Take it down');
      await tab.sees(/^Undone$/);

      await arriveWeakly(dashboard, user, cafe);
      await page.reload();
      await tab.press('Dismiss');
      await tab.sees('You dismissed it.');
      expect(account.posts).toEqual([]);

      await tab.press('Resend');
      await tab.press('Send it');
      const { checkinId } = await until('the post', async () => (await user.get('deliveries?state=sent')).items[0]);
      account.revoked = true;
      await user.delete(`checkins/${checkinId}`);
      await until('both notices', async () => (await user.get('notices')).items.length === 2);
      await page.goto('/destinations');
      await tab.sees('Take-down pending');
      await tab.check('take-down');
      await tab.press('Dismiss');
      await tab.press('Leave it up');
      await page.getByText('could not be taken down').waitFor({ state: 'detached' });
      expect([(await user.get('deliveries?needsAttention=true')).items, account.posts.length]).toEqual([[], 1]);
    });

    test("a failed connection shows the server's words, and never a link's", async () => {
      const tab = await dashboard.openSignedIn(LAPTOP, '/destinations?problem=Ring+this+number');
      await tab.sees('Connecting did not finish');
      expect(await tab.page.getByText('Ring this number').count()).toBe(0);
      const { id } = await tab.user.post('destinations', { kind: 'swarm' });
      const { url } = await tab.user.post(`destinations/${id}/connect`);
      await tab.page.goto(`/api/v1/oauth/callback?state=${new URL(url).searchParams.get('state')}`);
      await tab.sees('Connecting did not finish. Access was not granted.');
    });

    test('"Why was I not checked in?" offers the change that would have caught the stay', async () => {
      const tab = await dashboard.openSignedIn(LAPTOP);
      const { page, user } = tab;
      const place = await user.post('places', { name: 'Library', ...east(0), timeZone: 'UTC' });
      const day = new Date(Date.now() - 86_400_000).toISOString().slice(0, 10);
      const stayOutside = [
        [20, 100],
        [8, 400, 8],
      ];
      await (await phoneOf(dashboard, tab)).walk(outing(stayOutside, Date.parse(`${day}T12:00Z`)));
      await until('the near miss', async () => (await user.get('near-misses')).items.length > 0);
      await page.goto(`/near-misses?place=${place.id}&day=${day}`);
      await page.getByRole('button', { name: /^Widen to/ }).click();
      await tab.sees('Changed Library.');
      expect((await user.get(`places/${place.id}`)).radius).toBeGreaterThanOrEqual(100);
    });

    test('renaming a tracker that needs reconnecting does not pause it', async () => {
      const tracker = await startTracker('traccar');
      onTestFinished(() => tracker.close());
      const tab = await dashboard.openSignedIn(PHONE);
      const connection = { ...tracker.connection, token: 'lapsed' };
      const { id } = await tab.user.post('sources', { name: 'Van', device: '7', connection });
      await until('the stop', async () => (await tab.user.get(`sources/${id}`)).status === 'stopped');
      await tab.page.goto('/devices');
      await tab.press('Manage Van');
      await tab.fill({ Name: 'Bus' });
      await tab.press('Save');
      await tab.dialogClosed();
      expect(await tab.user.get(`sources/${id}`)).toMatchObject({ name: 'Bus', status: 'stopped' });
    });

    test.each(['traccar', 'owntracks-recorder'])('a tracker of the kind %s is added', async (kind) => {
      const tracker = await startTracker(kind);
      onTestFinished(() => tracker.close());
      const tab = await dashboard.openSignedIn(PHONE, '/devices');
      const { url, token, username, password } = tracker.connection;
      await tab.press('Add a tracker');
      await tab.field('Tracker').selectOption(kind);
      await tab.fill({ Address: url, ...(token ? { Token: token } : { 'User name': username, Password: password }) });
      await tab.press('Connect');
      await tab.press('Start polling');
      await tab.dialogClosed();
      expect((await tab.user.get('sources')).items).toMatchObject([{ kind, status: 'active' }]);
    });
  },
  startServices,
);
