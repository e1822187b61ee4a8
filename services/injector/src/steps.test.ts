import { MINUTE, SECOND } from '@sojourn/core/time/time';
import { OwnFault } from '@sojourn/destinations/failure';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Lease } from './lease.ts';
import { runStep } from './steps.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** One row, in a store that takes a minute over the write that takes the lease. */
function slowStore() {
  const store = {
    async replace(_table, row, value) {
      if (!store.value) vi.setSystemTime(Date.now() + MINUTE);
      store.value = value;
      return { ...row, value };
    },
    row: async () => ({ value: store.value }),
  };
  return store;
}

const sending = (send, lease) =>
  runStep('send', { delivery: { post: { event: 'arrival' } }, kind: { send } }, { timeoutMs: 15 * SECOND }, lease);

it('sends under a lease that ran out while the store was slow, if nobody has taken it', async () => {
  const lease = await Lease.take(slowStore(), {}, {});
  expect(await sending(async () => ({}), lease)).toMatchObject({ outcome: 'done' });
});

it('does not send under a lease that another injector has taken', async () => {
  const [store, send] = [slowStore(), vi.fn()];
  const lease = await Lease.take(store, {}, {});
  store.value = { ...store.value, lease: 'another' };
  await expect(sending(send, lease)).rejects.toBeInstanceOf(OwnFault);
  expect(send).not.toHaveBeenCalled();
});

it('ends a step that hangs', async () => {
  const lease = await Lease.take(slowStore(), {}, {});
  const ending = sending(() => new Promise(() => {}), lease).catch((failure) => failure.outcome);
  await vi.advanceTimersByTimeAsync(MINUTE);
  expect(await ending).toBe('unknown');
});
