import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { requireProgram } from '../../infra/test-servers/programs.ts';
import { signedUp } from '../accounts/support/visitor.ts';
import { startPushService } from '../destinations/stand-ins/push.ts';
import { east, outing } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { describeDashboard, LAPTOP, launchBrowser, PHONE } from './support/dashboard.ts';
import { subscribeAtStandIn } from './support/push.ts';
import { phoneOf } from './support/walks.ts';

const LABEL = 'Notifications in this browser';
const IPHONE = 'Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 Version/18.0 Safari/604.1';

let service;
beforeAll(async () => {
  service = await startPushService();
});
afterAll(() => service?.close());

/** The service worker, with the means to push to it and to tap what it shows. */
async function workerOf(page) {
  const [worker] = await until(
    'the worker',
    () => page.context().serviceWorkers()[0] && page.context().serviceWorkers(),
  );
  const devTools = await page.context().newCDPSession(page);
  const registered = new Promise((resolve) =>
    devTools.on('ServiceWorker.workerRegistrationUpdated', ({ registrations: [one] }) => one && resolve(one)),
  );
  await devTools.send('ServiceWorker.enable');
  const { registrationId, scopeURL: origin } = await registered;
  // Chromium can drop a notification that is listed while it is being shown, so a push waits on a count instead.
  await worker.evaluate(() => {
    const show = self.registration.showNotification.bind(self.registration);
    self.timesShown = 0;
    self.registration.showNotification = (...what) => show(...what).then(() => self.timesShown++);
  });
  const shown = () =>
    worker.evaluate(async () =>
      (await self.registration.getNotifications()).map(({ title, actions }) => [
        title,
        ...actions.map((one) => one.title),
      ]),
    );
  return {
    shown,
    async push(data) {
      const before = await worker.evaluate(() => self.timesShown);
      await devTools.send('ServiceWorker.deliverPushMessage', { origin, registrationId, data });
      await until('the notification', async () => (await worker.evaluate(() => self.timesShown)) > before);
    },
    /** Only a real tap may open a window, so this gives the address that would be opened. */
    tap: (action) =>
      worker.evaluate(async (action) => {
        let [opened, handled] = [];
        self.clients.openWindow = async (url) => {
          opened = url;
        };
        const [notification] = await self.registration.getNotifications();
        const event = new NotificationEvent('notificationclick', { notification, action });
        event.waitUntil = (work) => {
          handled = work;
        };
        self.dispatchEvent(event);
        await handled;
        return opened;
      }, action),
  };
}

const isOn = (tab) => tab.page.getByRole('switch', { name: LABEL }).isChecked();

async function switchOn(tab) {
  await tab.page.getByRole('switch', { name: LABEL }).click();
  await tab.sees('come here until you sign out');
}

describeDashboard(
  'web push',
  (dashboard) => {
    test('a question is shown once and answered by a button, and the next user inherits nothing', async () => {
      // The headless shell has no notifications.
      const browser = await launchBrowser(requireProgram('chromium'));
      onTestFinished(() => browser.close());
      const tab = await dashboard.openSignedIn(PHONE, undefined, { permissions: ['notifications'] }, browser);
      const { page, user } = tab;
      const subscriptions = await subscribeAtStandIn(service, page.context());
      await page.goto('/destinations');
      await switchOn(tab);
      await tab.check('push-on');
      const worker = await workerOf(page);

      await user.post('places', { name: 'Cafe', ...east(0), mode: 'ask', dwell: 30 });
      await (await phoneOf(dashboard, tab)).walk(outing([[3, 0]]));
      const { payload, signer } = await until('the question', () => subscriptions[0].posts[0]);
      expect(signer).toBe(subscriptions[0].serverKey);
      await worker.push(payload);
      await worker.push(payload);
      expect(await worker.shown()).toEqual([['Check in at Cafe?', 'Yes', 'No']]);
      await worker.tap('0');
      expect((await user.get('visits')).items).toMatchObject([{ status: 'checked-in' }]);
      await until('it to close', async () => (await worker.shown()).length === 0);
      await worker.push(payload);
      await worker.tap('1');
      await until('the refusal', async () => (await worker.shown()).join() === 'Your answer was not taken');
      expect(await worker.tap('')).toBe(`${dashboard.sojourn.url}/`);

      const other = await signedUp(dashboard.sojourn, await dashboard.admin());
      await page
        .context()
        .addCookies([...other.cookies].map(([name, value]) => ({ name, value, url: dashboard.sojourn.url })));
      await page.reload();
      await tab.sees('even with Sojourn closed');
      expect(await isOn(tab)).toBe(false);
      await switchOn(tab);
      expect(subscriptions).toHaveLength(2);

      await tab.goTo('Sign out');
      await tab.isAt('Sign in');
      expect(await page.evaluate(() => localStorage.subscription)).toBeUndefined();
      await other.signIn(other.email);
      expect((await other.request('GET', 'destinations')).body.items).toEqual([]);
    });

    test('the switch says why it cannot be used', async () => {
      const tab = await dashboard.openSignedIn(LAPTOP, undefined, { userAgent: IPHONE, hasTouch: true });
      const cases = [
        [
          () => Object.defineProperty(Notification, 'permission', { value: 'denied' }),
          'They are blocked for this site',
        ],
        [() => delete window.PushManager, 'Add to Home Screen'],
        [() => Object.defineProperty(navigator, 'userAgent', { value: 'Other' }), 'This browser cannot show them'],
        [() => Object.defineProperty(window, 'isSecureContext', { value: false }), 'only over HTTPS'],
      ];
      for (const [script, words] of cases) {
        await tab.page.addInitScript(script);
        await tab.page.goto('/destinations');
        await tab.sees(words);
        expect([await isOn(tab), await tab.page.getByRole('switch', { name: LABEL }).isDisabled()]).toEqual([
          false,
          true,
        ]);
      }
      await tab.check('push-impossible');
    });
  },
  () => ({ SOJOURN_ALLOW_PRIVATE_HOSTS: new URL(service.url).host }),
);
