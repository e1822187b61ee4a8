import { expect, it, onTestFinished } from 'vitest';
import { startTracker } from '../sources/trackers.ts';
import { startInstallation } from '../support/installation.ts';
import { until } from '../support/wait.ts';
import { startWebhookReceiver } from '../support/webhook-receiver.ts';

const PRIVATE = expect.stringContaining('is a private address');

it("opens a host to one administrator's own account in every process, until it is withdrawn", async () => {
  const processes = [['api'], ['collector', 'injector']];
  const [sojourn, receiver, tracker] = await Promise.all([
    startInstallation({ env: { SOJOURN_ALLOW_PRIVATE_HOSTS: '' }, processes }),
    startWebhookReceiver(),
    startTracker('traccar'),
  ]);
  onTestFinished(() => Promise.all([sojourn.dispose(), receiver.close(), tracker.close()]));
  const [admin, other] = await sojourn.addUsers(2, '--admin');
  const [hookHost, trackerHost] = [receiver, tracker].map(({ url }) => new URL(url).host);
  const hook = { kind: 'webhook', url: receiver.url };
  for (const host of [hookHost, trackerHost]) await admin.post('admin/private-hosts', { host });

  const { id } = await admin.post('destinations', hook);
  async function tested() {
    const path = `deliveries/${(await admin.post(`destinations/${id}/test`)).id}`;
    return until('the test', () => admin.get(path).then((found) => found.state !== 'waiting' && found));
  }
  expect((await tested()).state).toBe('sent');
  const source = await admin.post('sources', { name: 'T', device: '7', connection: tracker.connection });
  await until('a poll', async () => (await admin.get(`sources/${source.id}`)).lastPolledAt);
  expect((await admin.get(`sources/${source.id}`)).problem).toBeNull();

  // The first test leaves a connection open, which must not serve the second.
  expect((await admin.post('sources/test', tracker.connection)).ok).toBe(true);
  expect((await other.post('sources/test', tracker.connection)).problem).toEqual(PRIVATE);
  expect((await other.request('POST', 'destinations', hook)).body.message).toEqual(PRIVATE);

  await other.delete(`admin/private-hosts/${admin.id}/${hookHost}`);
  expect(await tested()).toMatchObject({ state: 'failed', reason: PRIVATE });
  expect(receiver.requests).toHaveLength(1);
  const listed = async () => (await other.get('admin/private-hosts')).items;
  expect(await listed()).toEqual([{ host: trackerHost, userId: admin.id, email: admin.email }]);

  await other.patch(`admin/users/${admin.id}`, { role: 'user' });
  expect((await admin.post('sources/test', tracker.connection)).problem).toEqual(PRIVATE);
  expect((await admin.request('POST', 'admin/private-hosts', { host: hookHost })).status).toBe(403);
  expect(await listed()).toEqual([]);
  await other.patch(`admin/users/${admin.id}`, { role: 'admin' });
  expect(await listed()).toEqual([]);
});
