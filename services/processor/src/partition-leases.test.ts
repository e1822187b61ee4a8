import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { fenced } from './fence.ts';
import { PartitionLeases } from './partition-leases.ts';
import { leave, renew } from './rebalance.ts';

// The test runs each renewal itself.
const renewal = vi.hoisted(() => ({}));
vi.mock('@sojourn/runtime/repeat', () => ({ repeat: (_, task) => Object.assign(renewal, { task, stop() {} }) }));

beforeEach(() => vi.useFakeTimers({ toFake: ['Date'] }));
afterEach(() => vi.useRealTimers());

async function leased() {
  const shared = { row: undefined };
  const update = async (_table, _owner, _id, change) => Object.assign(shared, { row: change(shared.row) }).row;
  const leases = new PartitionLeases({
    store: { update },
    queue: { partitions: 2 },
    log: { warn() {} },
    clock: { now: () => Date.now() },
    workerId: 'self',
  });
  const read = vi.fn(async () => {});
  leases.start({ whileIdle: (task) => task() }, read);
  const renewNow = async () => {
    read.mockClear();
    await renewal.task();
    await new Promise(setImmediate);
    return read.mock.calls.map(([partitions]) => partitions);
  };
  await renewNow();
  return { shared, leases, read, renewNow };
}

test('a lease is in doubt before it runs out, and goes on where nobody has taken it', async () => {
  const { leases, renewNow } = await leased();
  expect(leases.holdsLease).toBe(true);
  vi.advanceTimersByTime(9000);
  expect(leases.holdsLease).toBe(false);
  expect(await renewNow()).toEqual([]);
  expect(leases.holdsLease).toBe(true);
});

test('partitions that another has had meanwhile are read afresh, until that succeeds', async () => {
  const { shared, leases, read, renewNow } = await leased();
  vi.advanceTimersByTime(11_000);
  shared.row = leave(renew(shared.row, 'other', 2, Date.now()), 'other');
  read.mockResolvedValueOnce().mockRejectedValueOnce(new Error('Down.'));
  await renewNow();
  expect(leases.holdsLease).toBe(false);
  expect(await renewNow()).toEqual([[], [0, 1]]);
  expect(leases.holdsLease).toBe(true);
});

test('a lease that has been given up is in doubt at once', async () => {
  const { leases } = await leased();
  await leases.leave();
  expect(leases.holdsLease).toBe(false);
});

test('messages taken in doubt wait, and those of a partition that is lost are never given', async () => {
  let isSure = false;
  const take = vi.fn().mockResolvedValueOnce([{ partition: 0 }, { partition: 1 }]);
  const consumer = fenced({ take, assign: async () => {} }, () => isSure);
  expect(await consumer.take(10, AbortSignal.timeout(10))).toEqual([]);
  await consumer.assign([1]);
  isSure = true;
  expect(await consumer.take(10, new AbortController().signal)).toEqual([{ partition: 1 }]);
});
