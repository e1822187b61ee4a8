import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { apiClient } from '../support/installation.ts';
import { east } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { startWebhookReceiver } from '../support/webhook-receiver.ts';
import { describeDashboard, LAPTOP } from './support/dashboard.ts';

const PERSON = 'crm/7?a=%20#<b>';
const SHOPS = Array.from({ length: 600 }, (_, i) => ({ externalId: `s${i}`, name: `Shop ${i}`, ...east(i * 400) }));

describeDashboard('applications', (dashboard) => {
  test('an owner makes a key, finds a place and a person, and sends a failing delivery again', async () => {
    const receiver = await startWebhookReceiver();
    onTestFinished(() => receiver.close());
    receiver.statusFor = () => 500;
    const tab = await dashboard.openSignedIn(LAPTOP);
    const { user, page } = tab;
    const openTab = (name) => page.getByRole('tab', { name }).click();
    const group = `groups/${(await user.post('groups', { name: 'Shops' })).id}`;
    await page.goto(`/${group}/application`);
    await tab.press('New key');
    await tab.fill({ Name: 'Server' });
    await tab.press('Create key');
    const key = await tab.field('Key').inputValue();
    await tab.press('Done');

    const server = apiClient(dashboard.sojourn.url, key);
    await server.put(`${group}/places`, { items: SHOPS.map((shop) => ({ ...shop, dwell: 0 })) });
    await server.post(`${group}/destinations`, { kind: 'webhook', url: receiver.url });
    // By name, Shop 99 is the last of the 600.
    const fixes = [20_000, 10_000].map((ago) => ({
      person: PERSON,
      time: new Date(Date.now() - ago),
      ...east(99 * 400),
    }));
    await fetch(`${dashboard.sojourn.url}/ingest/${group}/fixes`, {
      method: 'POST',
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
      body: JSON.stringify({ fixes }),
    });
    await until('a refusal', () => receiver.requests[0]?.status);
    const { id } = await server.get(`${group}/places/external/s99`);
    await user.put(`${group}/sharing`, { places: [id] });
    await page.goto(`/${group}/members`);
    await tab.sees('Shares Shop 99');

    await page.goto(`/${group}/application/places`);
    await tab.fill({ 'Search the group’s places': 'shop 98' });
    await tab.sees('s98');
    await openTab('Events');
    await tab.sees(`Arrival of ${PERSON}`);
    await tab.check('application-events');
    // Mended only now, or a retry of Sojourn's own could take the button away.
    await page.route('**/retry', (route) => {
      receiver.statusFor = () => 204;
      return route.continue();
    });
    await tab.press('Try now: Webhook');
    await until('the delivery', () => receiver.accepted()[0]);

    await page.getByRole('link', { name: PERSON }).click();
    await tab.sees('Checked in at Shop 99');
    const [download] = await Promise.all([page.waitForEvent('download'), tab.press('Download')]);
    expect(readFileSync(await download.path(), 'utf8')).toContain(PERSON);
    await tab.press('Delete this person');
    await tab.press('Delete for good');
    await tab.sees('No people');

    await openTab('Keys');
    await tab.press('Revoke Server');
    await tab.press('Revoke key');
    await tab.sees('No keys');
    expect((await server.request('GET', group)).status).toBe(401);
  });
});
