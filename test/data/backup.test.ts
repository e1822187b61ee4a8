import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { describeBackends } from '../support/backends.ts';
import { apiClient, startInstallation } from '../support/installation.ts';
import { east, outing, pairPhone } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { startWebhookReceiver } from '../support/webhook-receiver.ts';

const folder = mkdtempSync(join(tmpdir(), 'sojourn-backup-'));
afterAll(() => rmSync(folder, { recursive: true }));

const ANSWERS = ['places', 'destinations', 'checkins', 'visits', 'history/settings', 'journal/settings'];
const answersOf = (api) => Promise.all(ANSWERS.map((path) => api.get(path)));
/** The one visit is still going on, so its time spent can only have grown. */
const afterSomeTime = (answers) =>
  JSON.parse(JSON.stringify(answers), (name, value) =>
    name === 'spent' ? expect.toSatisfy((seconds) => seconds >= value) : value,
  );
const checkinsOf = (api, count) =>
  until(`${count} delivered check-ins`, async () => {
    const { items } = await api.get('checkins');
    const isSent = ({ deliveries }) => deliveries.length > 0 && deliveries.every(({ state }) => state === 'sent');
    return items.length === count && items.every(isSent) && items;
  });

async function restored(path, options) {
  const next = await startInstallation({ ...options, processes: [] });
  onTestFinished(() => next.dispose());
  expect(await next.run('restore', path)).toMatchObject({ code: 0, stderr: expect.stringContaining('numbers') });
  return next;
}

describeBackends('backup and restore', (backend) => {
  it('moves from embedded and back with the same answers, and a paired phone carries on', {
    timeout: 240_000,
  }, async () => {
    const [first, receiver] = await Promise.all([startInstallation(), startWebhookReceiver()]);
    onTestFinished(() => Promise.all([first.dispose(), receiver.close()]));
    const user = await first.addUser();
    for (const metres of [0, 3000, 6000]) await user.post('places', { name: `At ${metres}`, ...east(metres) });
    await user.post('destinations', { kind: 'webhook', url: receiver.url });
    await user.patch('journal/settings', { keep: true });
    const phone = await pairPhone(user, first.url);
    const fixes = outing([
      [8, 0],
      [2, 900, 15],
      [8, 3000],
      [2, 3900, 15],
      [8, 6000],
    ]);
    await phone.reportAll(fixes.slice(0, 8));
    await checkinsOf(user, 1);
    const [outward, homeward] = ['out', 'home'].map((name) => join(folder, `${backend.kind}-${name}.gz`));
    const secretFile = join(first.env.SOJOURN_DATA_DIR, 'secret');
    expect(await first.run('backup', outward)).toMatchObject({ code: 0, stderr: expect.stringContaining(secretFile) });
    const before = await answersOf(user);
    await first.servers[0].stop();

    const env = { SOJOURN_SECRET: readFileSync(secretFile, 'utf8').trim(), PORT: String(first.servers[0].port) };
    const second = await restored(outward, { backend, env: { ...env, SOJOURN_PARTITIONS: '5' } });
    const everything = await second.serve();
    const api = apiClient(first.url, user.token);
    expect(await answersOf(api)).toEqual(afterSomeTime(before));
    await phone.reportAll(fixes.slice(8, 18));
    await checkinsOf(api, 2);
    await everything.stop();

    // These fixes are acknowledged, and still queued when the backup is made.
    const collector = await second.serve('collector');
    await phone.reportAll(fixes.slice(18));
    expect(await second.run('backup', homeward, '--json')).toMatchObject({
      stdout: expect.stringContaining('"messagesLeftOut":0'),
    });
    await collector.stop();
    await (await restored(homeward, { env })).serve();
    expect((await checkinsOf(api, 3)).map(({ number }) => number)).toEqual([3, 2, 1]);
    const created = receiver.requests.filter(({ event }) => event.type === 'checkin.created');
    expect(created.map(({ event }) => event.data.number)).toEqual([1, 2, 3]);
  });
});
