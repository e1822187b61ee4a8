import { systemClock } from '@sojourn/runtime/clock';
import { afterEach, expect, test, vi } from 'vitest';
import { Lease, withNewLease } from './lease.ts';

afterEach(() => vi.useRealTimers());

test('on a store that is slower than the renewals, they do not pile up, and none runs after the stop', async () => {
  vi.useFakeTimers();
  let value = withNewLease({}, Date.now());
  const writes = { running: 0, most: 0 };
  const store = {
    async update(_table, _owner, _id, change) {
      writes.most = Math.max(writes.most, ++writes.running);
      const changed = change(value);
      await new Promise((resolve) => setTimeout(resolve, 9000));
      writes.running--;
      value = changed;
      return value;
    },
  };
  const firstExpiry = value.dueAt;
  const lease = new Lease({ store, clock: systemClock }, { value });
  await vi.advanceTimersByTimeAsync(60_000);
  const runningAtStop = lease.stop().then(() => writes.running);
  await vi.advanceTimersByTimeAsync(20_000);
  expect([await runningAtStop, writes, await lease.isValid()]).toEqual([0, { running: 0, most: 1 }, false]);
  expect(value.dueAt).toBeGreaterThan(firstExpiry);
});
