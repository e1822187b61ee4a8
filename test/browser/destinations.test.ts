import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../infra/test-servers/ports.ts';
import { startSmtp } from '../destinations/stand-ins/smtp.ts';
import { startTracker, TOKEN } from '../sources/trackers.ts';
import { east } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { startWebhookReceiver } from '../support/webhook-receiver.ts';
import { describeDashboard, LAPTOP, PHONE } from './support/dashboard.ts';

let [receiver, smtp, closedPort] = [];
beforeAll(async () => {
  [receiver, smtp, closedPort] = await Promise.all([startWebhookReceiver(), startSmtp(), freePort()]);
});
afterAll(() => Promise.all([receiver?.close(), smtp?.close()]));

/** Any other loopback port stands for the home network. */
const settings = () => ({
  SOJOURN_ALLOW_PRIVATE_HOSTS: `${new URL(receiver.url).host},127.0.0.1:${smtp.port},127.0.0.1:${closedPort}`,
});

async function withWebhook(dashboard, size, more) {
  const tab = await dashboard.openSignedIn(size);
  const { user } = tab;
  receiver.statusFor = () => 204;
  const place = await user.post('places', { name: 'Cafe', ...east(0) });
  const { id } = await user.post('destinations', { kind: 'webhook', name: 'Hook', url: receiver.url, ...more });
  const arrival = async () => (await user.get('deliveries')).items.find(({ event }) => event === 'arrival');
  return {
    tab,
    place,
    path: `destinations/${id}`,
    checkIn: () => user.post('checkins', { placeId: place.id }),
    arrival,
    becomes: (state) => until(`the arrival to be ${state}`, async () => (await arrival())?.state === state),
  };
}

describeDashboard(
  'destinations',
  (dashboard) => {
    test('a webhook that is down shows in the list and on Now, and can be tried at once', async () => {
      const { tab, path, checkIn, arrival, becomes } = await withWebhook(dashboard, PHONE);
      // Only "Try now" can end so long a wait.
      receiver.statusFor = () => 503;
      receiver.headers = { 'retry-after': '3600' };
      onTestFinished(() => delete receiver.headers);
      await checkIn();
      await until('the failure', async () => (await tab.user.get(path)).failing);
      await tab.page.goto('/destinations');
      await tab.sees(/^Failing$/);
      await tab.check('destinations-failing');
      await tab.goTo('Now');
      await tab.isAt('Now');
      await tab.sees(/Sending to Hook has been failing since .* The server answered 503/);
      receiver.statusFor = () => 204;
      await tab.press('Try now: Hook');
      await becomes('sent');
      expect((await arrival()).attempts).toHaveLength(2);
      await tab.page.getByText('has been failing').waitFor({ state: 'detached' });
    });

    test('a resend offers to opt in, and reconnecting clears the notice', async () => {
      const { tab, place, path, checkIn, becomes } = await withWebhook(dashboard, PHONE, { markedSeenByOthers: true });
      await checkIn();
      await becomes('skipped');
      receiver.statusFor = () => 410;
      await tab.page.goto(`/${path}/deliveries`);
      await tab.press('Resend');
      await tab.sees('Cafe is not switched on for Hook');
      await tab.check('resend-opt-in');
      await tab.press('Switch on and send');
      await becomes('reconnect');
      expect((await tab.user.get(path)).optedInPlaces).toEqual([place.id]);
      expect((await tab.user.get('notices')).items).toMatchObject([{ kind: 'reconnect' }]);
      receiver.statusFor = () => 204;
      await tab.page.reload();
      await tab.press('Reconnect');
      await tab.sees(/^Sent$/);
      expect((await tab.user.get('notices')).items).toEqual([]);
    });

    test('a venue goes to a destination only once the user switches venues on', async () => {
      const { tab, path, becomes } = await withWebhook(dashboard, PHONE);
      await tab.user.post('checkins', { venue: { name: 'Blue Bakery' }, ...east(5000) });
      await becomes('skipped');
      await tab.page.goto(`/${path}/deliveries`);
      await tab.press('Resend');
      await tab.sees('Venues are not switched on for Hook');
      await tab.check('resend-venue');
      await tab.press('Switch on and send');
      await becomes('sent');
      await tab.page.goto(`/${path}`);
      expect(await tab.page.getByRole('switch', { name: 'Send venues' }).isChecked()).toBe(true);
      await tab.check('destination-venues');
    });

    test('departures are a choice when adding a destination, and afterwards', async () => {
      const tab = await dashboard.openSignedIn(PHONE);
      await tab.page.goto('/destinations');
      await tab.page.getByRole('button', { name: /^E-mail/ }).click();
      await tab.fill({ To: smtp.open().address, 'Mail server': '127.0.0.1', Port: String(smtp.port) });
      await tab.page.getByLabel('Also send departures').check();
      await tab.check('departures-add');
      await tab.press('Add and ask to confirm');
      const added = await until('the destination', async () => (await tab.user.get('destinations')).items[0]);
      expect(added.sendsDepartures).toBe(true);
      await tab.page.goto(`/destinations/${added.id}/settings`);
      await tab.page.getByLabel('Also send departures', { exact: true }).click();
      await tab.press('Save settings');
      await tab.sees('The settings are saved.');
      expect((await tab.user.get(`destinations/${added.id}`)).sendsDepartures).toBe(false);
    });

    test('a feed is really tested, and a preview shows what is sent', async () => {
      const tab = await dashboard.openSignedIn(LAPTOP);
      const feed = await tab.user.post('destinations', { kind: 'icalendar' });
      await tab.page.goto(`/destinations/${feed.id}`);
      await tab.press('Send a test');
      await tab.sees('The test passed. Sojourn built the feed');
      await tab.user.patch(`destinations/${feed.id}`, { enabled: false });
      await tab.press('Send a test');
      await tab.sees('The feed is switched off');

      const broker = await tab.user.post('destinations', { kind: 'mqtt', host: '127.0.0.1', port: closedPort });
      await tab.page.goto(`/destinations/${broker.id}/message`);
      await tab.fill({ Template: '{% if visits == 1 %}New{% endif %}' });
      await tab.sees('The template comes out empty');
      await tab.sees('Checked in at Corner Cafe.');
    });

    test('a mail that failed is not called sent, and the form warns and sends only what changed', async () => {
      const tab = await dashboard.openSignedIn(LAPTOP);
      const box = smtp.open();
      const { id } = await tab.user.post('destinations', { kind: 'email', ...smtp.settings(box), port: closedPort });
      const path = `destinations/${id}`;
      await tab.page.goto(`/${path}/settings`);
      await tab.sees(/The mail has not gone out yet.*Nothing is listening at that address and port/);
      await tab.fill({ To: 'other@example.org' });
      await tab.sees('Changing “To” removes the stored password');
      await tab.check('mail-failed');
      await tab.fill({ To: box.address, Port: String(smtp.port) });
      await tab.user.patch(path, { name: 'Newer', settings: { from: 'newer@example.org' } });
      await tab.press('Save settings');
      await tab.sees('A mail with the link went out');
      expect(await tab.user.get(path)).toMatchObject({
        name: 'Newer',
        settings: { from: 'newer@example.org', port: smtp.port },
        storedSecrets: ['password'],
      });
      const before = box.confirmations.length;
      await tab.press('Send the mail again');
      await until('another mail', () => box.confirmations.length > before);
    });

    test('only an administrator can allow a private host from its refusal, and withdraw it', async () => {
      const [tab, tracker] = await Promise.all([
        dashboard.openSignedIn(PHONE, '/destinations'),
        startTracker('traccar'),
      ]);
      onTestFinished(() => tracker.close());
      const { page, user } = tab;
      const { host } = new URL(tracker.url);
      await page.getByRole('button', { name: /^Webhook/ }).click();
      await tab.fill({ Address: tracker.url });
      tab.expectRefusal(400);
      await tab.press('Add destination');
      await tab.sees(`${host} is a private address`);
      expect(await page.getByRole('button', { name: 'Allow and try again' }).count()).toBe(0);

      await (await dashboard.admin()).patch(`admin/users/${user.id}`, { role: 'admin' });
      await page.goto('/devices');
      await tab.press('Add a tracker');
      await tab.field('Tracker').selectOption('traccar');
      await tab.fill({ Address: tracker.url, Token: TOKEN });
      await tab.press('Connect');
      await tab.sees('Other users still cannot');
      await tab.check('allow-host');
      await tab.press('Allow and try again');
      await tab.sees('Connected to Traccar');

      await page.goto('/admin/hosts');
      await tab.sees(host);
      await tab.check('private-hosts');
      await tab.press(`Withdraw ${host} from ${user.email}`);
      await tab.press('Withdraw it');
      await tab.sees('None allowed');
    });
  },
  settings,
);
