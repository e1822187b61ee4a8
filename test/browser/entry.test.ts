import { afterAll, test } from 'vitest';
import { startOidcProvider } from '../accounts/support/oidc-provider.ts';
import { newEmail, PASSWORD, setUpLinkOf, signedUp } from '../accounts/support/visitor.ts';
import { startMailbox } from '../support/mailbox.ts';
import { atEachSize, describeDashboard, LAPTOP, PHONE } from './support/dashboard.ts';

let mailbox;
let provider;

async function startServices() {
  [mailbox, provider] = await Promise.all([startMailbox(), startOidcProvider()]);
  return { ...mailbox.env, ...provider.env };
}

afterAll(() => Promise.all([mailbox?.dispose(), provider?.close()]));

describeDashboard(
  'getting in',
  (dashboard) => {
    test('the set-up link makes an administrator, once', async () => {
      const link = await setUpLinkOf(dashboard.sojourn.servers[0]);
      const stranger = await dashboard.open(PHONE, '/');
      await stranger.sees('no administrator yet');
      await stranger.check('not-set-up');

      const tab = await dashboard.open(LAPTOP, link);
      await tab.fill({ 'E-mail address': newEmail(), Password: 'short' });
      tab.expectRefusal(400);
      await tab.press('Create account');
      await tab.sees('Must have 10 or more characters');
      await tab.check('set-up');
      await tab.fill({ Password: PASSWORD });
      await tab.press('Create account');
      await tab.isAt('Getting started');
      await tab.goTo('Admin');
      await tab.isAt('Admin');

      stranger.expectRefusal(400);
      await stranger.page.goto(link);
      await stranger.isAt('This link does not work');
    });

    atEachSize((size) => {
      test('a forgotten password is reset by mail, and signing in opens the page that was asked for', async () => {
        const { email } = await signedUp(dashboard.sojourn, await dashboard.admin());
        const tab = await dashboard.open(size, '/');
        await tab.fill({ 'E-mail address': email, Password: 'not this one' });
        tab.expectRefusal(401);
        await tab.press('Sign in');
        await tab.sees('The address or the password is wrong');
        await tab.check('sign-in');

        await tab.page.getByRole('link', { name: 'Forgot your password?' }).click();
        await tab.isAt('Reset your password');
        await tab.fill({ 'E-mail address': email });
        await tab.press('Send link');
        await tab.page.goto(await mailbox.linkFor(email));
        await tab.fill({ 'New password': 'a new long password' });
        await tab.check('reset');
        await tab.press('Set password');
        await tab.isAt('Your password is set');

        await tab.page.goto(`http://localhost:${dashboard.sojourn.servers[0].port}/account/tokens`);
        await tab.fill({ 'E-mail address': email, Password: 'a new long password' });
        await tab.page.keyboard.press('Enter');
        await tab.sees('No tokens');
        await tab.goTo('Sign out');
        await tab.isAt('Sign in');
      });
    });

    test('an invitation is accepted through the provider, also when opened as localhost', async () => {
      provider.register(dashboard.sojourn.url);
      provider.person = { sub: 'newcomer', email: newEmail(), email_verified: true };
      const tab = await dashboard.open(PHONE, '/');
      await tab.press('Continue with Example ID');
      await tab.sees('Ask the operator for an invitation');

      const { link } = await (await dashboard.admin()).post('admin/invitations', {});
      await tab.page.goto(link.replace('127.0.0.1', 'localhost'));
      await tab.isAt('Create your account');
      await tab.check('join');
      await tab.press('Continue with Example ID');
      await tab.isAt('Getting started');
    });
  },
  startServices,
);
