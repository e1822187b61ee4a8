import { afterEach, expect, test, vi } from 'vitest';
import { Lease } from './lease.ts';

afterEach(() => vi.useRealTimers());

test('on a store that is slower than the renewals, they do not pile up, and the outcome is stored', async () => {
  vi.useFakeTimers();
  let row = { owner: 'user', id: 'key', version: 1, value: {} };
  const writes = { running: 0, most: 0 };
  const store = {
    row: async () => row,
    async replace(_table, { version }, value) {
      writes.most = Math.max(writes.most, ++writes.running);
      await new Promise((resolve) => setTimeout(resolve, 9000));
      writes.running--;
      if (version !== row.version) return undefined;
      row = { ...row, version: version + 1, value };
      return row;
    },
  };
  const taking = Lease.take(store, row, {});
  await vi.advanceTimersByTimeAsync(60_000);
  const ending = (await taking).end((delivery) => ({ ...delivery, state: 'sent' }), true);
  await vi.advanceTimersByTimeAsync(20_000);
  expect([await ending, row.value, writes.most]).toMatchObject([{ state: 'sent' }, { state: 'sent' }, 1]);
});
