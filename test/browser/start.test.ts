import { expect, onTestFinished, test } from 'vitest';
import { newEmail, PASSWORD, setUpLinkOf, signedUp } from '../accounts/support/visitor.ts';
import { ORIGIN, outing } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { startWebhookReceiver } from '../support/webhook-receiver.ts';
import { describeDashboard, LAPTOP, PHONE } from './support/dashboard.ts';
import { FORMULA, MARKUP } from './support/names.ts';
import { phoneFrom } from './support/walks.ts';

// Each size has an installation of its own, since the set-up link works once.
for (const size of [PHONE, LAPTOP]) {
  describeDashboard(`getting started at ${size.width} px`, (dashboard) => {
    test('the set-up link leads to a delivered trial, and then to a real check-in', { timeout: 180_000 }, async () => {
      const receiver = await startWebhookReceiver();
      onTestFinished(() => receiver.close());
      const tab = await dashboard.open(size, await setUpLinkOf(dashboard.sojourn.servers[0]));
      const { page } = tab;
      await tab.fill({ 'E-mail address': newEmail(), Password: PASSWORD });
      await tab.press('Create account');

      await tab.fill({ 'Find a place': `${ORIGIN.lat}, ${ORIGIN.lon}` });
      await page.keyboard.press('Enter');
      await tab.fill({ Name: MARKUP });
      await tab.check('start-place');
      await page.keyboard.press('Enter');

      await tab.sees('works only on the server itself');
      await tab.press('Pair a phone');
      await tab.fill({ Name: FORMULA });
      await tab.press('Show the set-up');
      await tab.sees('Waiting for the first fix');
      await tab.check('pairing');
      const send = phoneFrom(await page.getByRole('link', { name: 'Open in OwnTracks' }).getAttribute('href'));
      const [first, ...stay] = outing([
        [1, -400],
        [8, 0],
      ]);
      await send([first]);
      await tab.sees(`${FORMULA} is sending its position`);
      await tab.press('Done');
      await tab.dialogClosed();
      await tab.press('Continue');

      await tab.press('Webhook');
      await tab.sees('Only the program at that address');
      await tab.fill({ Address: receiver.url });
      await tab.press('Add destination');
      expect(await tab.field('Signing secret').inputValue()).toMatch(/^whsec_/);
      await tab.press('Done');

      await tab.press('Simulate a visit');
      await tab.sees('You are all set');
      await tab.sees(`Checked in at ${MARKUP}`);
      await tab.sees(/^Sent$/);
      await tab.check('start-trial');
      expect(receiver.accepted('trial.created')).toMatchObject([{ number: null, place: { name: MARKUP } }]);

      await send(stay);
      await until('the check-in', () => receiver.accepted().length > 0);
      expect(receiver.accepted()).toMatchObject([{ number: 1, place: { name: MARKUP } }]);
      await tab.goTo('Timeline');
      await page.getByRole('button', { name: /#1.*Sent to Webhook/ }).waitFor();
    });

    if (size === PHONE) return;
    test('signing in with no places leads to Getting started', async () => {
      const { email } = await signedUp(dashboard.sojourn, await dashboard.admin());
      const tab = await dashboard.open(size, '/');
      await tab.fill({ 'E-mail address': email, Password: PASSWORD });
      await tab.press('Sign in');
      await tab.isAt('Getting started');
    });
  });
}
