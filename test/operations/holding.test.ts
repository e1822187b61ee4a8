import { ONLY } from '@sojourn/accounts/users/tables';
import { getUser } from '@sojourn/accounts/users/users';
import { addPlaces } from '@sojourn/checkins/place-edits';
import { buildPlace } from '@sojourn/places/build-place';
import { heldFixes, tracks } from '@sojourn/tracking/tables';
import { expect, test, vi } from 'vitest';
import { east, keptFixes, outing, pairPhone } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { startWithPlatform, useOwnership } from './support.ts';

const own = useOwnership();

test('a user whose fixes are held sees them in an export and on the first page, and a new place applies from the next fix', async () => {
  const { sojourn, platform } = await startWithPlatform(own, { env: { SOJOURN_TURNS_A_SECOND: '0' } });
  const user = await sojourn.addUser();
  const phone = await pairPhone(user, sojourn.url);
  const fixes = outing([[15, 0]]);
  let sent = 0;
  async function send(count) {
    await phone.reportAll(fixes.slice(sent, sent + count));
    sent += count;
    await until('the processor', async () => (await platform.queue.backlog('inputs')).messages === 0);
  }
  async function holdTwo() {
    await send(2);
    expect(await keptFixes(user)).toHaveLength(sent - 2);
  }
  await send(8);
  await user.get('me/export');
  expect(await keptFixes(user)).toHaveLength(sent);

  await holdTwo();
  expect(await platform.store.count(heldFixes)).toBeGreaterThan(0);
  expect((await user.get('me/export')).fixes).toHaveLength(sent);

  await holdTwo();
  const newest = new Date(fixes[sent - 1].time).toISOString();
  await until('the newest fix', async () => (await user.get('now')).devices[0].lastFixAt === newest);

  await holdTwo();
  await user.post('places', { name: 'Cafe', dwell: 0, ...east(0) });
  await send(1);
  expect((await user.get('checkins')).items).toMatchObject([{ arrivedAt: new Date(fixes.at(-1).time).toISOString() }]);
});

test('a place that is added while the queue is down applies once it is back', async () => {
  const { sojourn, platform } = await startWithPlatform(own, { env: { SOJOURN_TURNS_A_SECOND: '0' } });
  const { store, queue } = platform;
  const user = await sojourn.addUser();
  const phone = await pairPhone(user, sojourn.url);
  const fixes = outing([[15, 0]]);
  for (const fix of fixes.slice(0, -1)) await phone.reportAll([fix]);
  await until('the processor', async () => (await queue.backlog('inputs')).messages === 0);
  expect(await store.count(heldFixes)).toBeGreaterThan(0);

  vi.spyOn(queue, 'publish').mockRejectedValue(new Error('Down.'));
  const cafe = buildPlace('cafe', { name: 'Cafe', dwell: 0, ...east(0) });
  await addPlaces(platform, await getUser(store, user.id), [cafe]);
  await until('the wake-up', async () => !(await store.get(tracks, user.id, ONLY)).wakeOwedAt);
  await phone.reportAll(fixes.slice(-1));
  const checkin = await until('the check-in', async () => (await user.get('checkins')).items[0]);
  expect(checkin.arrivedAt).toBe(new Date(fixes.at(-1).time).toISOString());
});
