import { places } from '@sojourn/places';
import { partitionOf, storedTrack } from '@sojourn/tracking';
import { expect, test } from 'vitest';
import { describeBackends } from '../support/backends.ts';
import { east, keptFixes, LATITUDE, outing, pairPhone } from '../support/phone.ts';
import { storeDamagedPlace } from '../support/raw-place.ts';
import { until } from '../support/wait.ts';
import { breakableStore } from './breakable-store.ts';
import { startWithPlatform, useOwnership } from './support.ts';

const own = useOwnership();
const SLOW = { timeout: 180_000 };

const untilAllIsAcked = ({ queue }) =>
  until('the queue to empty', async () => (await queue.backlog('inputs')).messages === 0, 120_000);

describeBackends('dead letters', (backend) => {
  test('a failing message blocks nobody, and a retry gets its fixes processed', SLOW, async () => {
    // With one partition, everyone stands behind the failing messages.
    const { sojourn, platform } = await startWithPlatform(own, { backend, env: { SOJOURN_PARTITIONS: '1' } });
    const { store, queue } = platform;
    const [admin, unlucky] = await sojourn.addUsers(2, '--admin');
    const [adminPhone, phone] = await Promise.all([admin, unlucky].map((user) => pairPhone(user, sojourn.url)));
    await unlucky.post('places', { name: 'Cafe', ...east(0) });
    const letters = async () => (await admin.get('admin/dead-letters')).items;
    const fixes = outing([
      [8, 0],
      [4, 720, 12],
    ]);

    // Or the wake-up that follows the new place would fail too, at any moment.
    await until('the place to be taken in', async () => !(await storedTrack(store, unlucky.id)).rulesChangedAt);
    await storeDamagedPlace(store, unlucky.id);
    await queue.publish('inputs', [{ partition: partitionOf(admin.id, 1), body: 'not JSON' }]);
    await phone.reportAll(fixes.slice(0, -1));
    await adminPhone.report(east(0));
    await untilAllIsAcked(platform);
    expect(await keptFixes(admin)).toHaveLength(1);
    const setAside = await letters();
    const hers = setAside.filter(({ userId }) => userId === unlucky.id);
    expect(hers.reduce((sum, letter) => sum + letter.fixes, 0)).toBe(fixes.length - 1);
    const garbage = setAside.find(({ userId }) => userId === null);
    expect(garbage).toMatchObject({ queue: 'inputs', error: 'The message is not a list of inputs.' });
    const firstPage = await admin.get('admin/dead-letters?limit=1');
    const rest = await admin.get(`admin/dead-letters?cursor=${firstPage.next}`);
    expect([...firstPage.items, ...rest.items]).toEqual(setAside);

    expect((await sojourn.run('dead-letters', 'list', '--json')).lines()).toEqual(setAside);
    expect((await sojourn.run('dead-letters', 'show', hers[0].id)).stdout).not.toMatch(LATITUDE);
    expect((await admin.get('admin/reveals')).items).toEqual([]);
    expect((await sojourn.run('dead-letters', 'show', hers[0].id, '--reveal')).stdout).toMatch(LATITUDE);
    expect((await admin.post(`admin/dead-letters/${garbage.id}/reveal`)).body).toBe('not JSON');
    expect((await admin.get('admin/reveals')).items).toMatchObject([
      { tool: 'dead-letters', userId: null, adminId: admin.id },
      { tool: 'dead-letters', userId: unlucky.id, adminId: null },
    ]);

    await admin.post(`admin/dead-letters/${garbage.id}/retry`);
    const hasFailedAgain = ({ id, failedAt }) => id === garbage.id && failedAt > garbage.failedAt;
    await until('it to fail again', async () => (await letters()).some(hasFailedAgain));
    await admin.delete(`admin/dead-letters/${garbage.id}`);
    expect((await admin.request('GET', `admin/dead-letters/${garbage.id}`)).status).toBe(404);

    // A newer fix gets through first, so the retried ones come from behind the user's state.
    await store.remove(places, unlucky.id, 'damaged');
    await phone.report(fixes.at(-1));
    await until('the newer fix', async () => (await keptFixes(unlucky)).length === 1);
    expect((await sojourn.run('dead-letters', 'retry', '--all')).stdout).toBe(`Retried ${hers.length}.\n`);
    await until('the retried fixes', async () => (await keptFixes(unlucky)).length === fixes.length);
    const checkins = () => unlucky.get('checkins').then(({ items }) => items.length > 0 && items);
    expect(await until('their check-in', checkins, 120_000)).toMatchObject([{ number: 1, place: { name: 'Cafe' } }]);
    expect(await letters()).toEqual([]);
  });

  test('an outage of the store is not counted against a message', SLOW, async () => {
    const { sojourn, platform } = await startWithPlatform(own, { backend, processes: [['api', 'collector']] });
    const user = await sojourn.addUser('--admin');
    const phone = await pairPhone(user, sojourn.url);
    const outage = await breakableStore(own, sojourn.env);
    const processor = await sojourn.serve('processor');
    await phone.report({ ...east(0), time: Date.now() - 60_000 });
    await untilAllIsAcked(platform);

    await outage.begin();
    await phone.report(east(0));
    await until('the processor to meet the outage', () => processor.output.includes('waiting for an outage'), 120_000);
    expect((await platform.queue.backlog('inputs')).messages).toBe(1);
    await outage.end();
    await until('the second fix', async () => (await keptFixes(user)).length === 2, 120_000);
    expect((await user.get('admin/status')).deadLetters).toBe(0);
  });
});
