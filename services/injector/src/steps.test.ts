import { MINUTE, SECOND } from '@sojourn/core/time';
import { LocalFailure } from '@sojourn/destinations/failure';
import { systemClock } from '@sojourn/runtime/clock';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Lease, withNewLease } from './lease.ts';
import { runStep } from './steps.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A lease that ran out while its commit was on the way. `takenBy` is whoever has taken the delivery since. */
function expiredLease(takenBy?) {
  const value = withNewLease({}, Date.now() - MINUTE);
  const stored = { ...value, lease: takenBy ?? value.lease };
  const store = { update: async (_table, _owner, _id, change) => change(stored) ?? stored };
  return new Lease({ store, clock: systemClock }, { value });
}

const sending = (send, lease) =>
  runStep('send', { delivery: { post: { event: 'arrival' } }, kind: { send } }, { timeoutMs: 15 * SECOND }, lease);

it('sends under a lease that ran out while the store was slow, if nobody has taken it', async () => {
  const lease = expiredLease();
  expect(await sending(async () => ({}), lease)).toMatchObject({ outcome: 'done' });
});

it('does not send under a lease that another injector has taken', async () => {
  const [lease, send] = [expiredLease('another'), vi.fn()];
  await expect(sending(send, lease)).rejects.toBeInstanceOf(LocalFailure);
  expect(send).not.toHaveBeenCalled();
});

it('ends a step that hangs', async () => {
  const lease = expiredLease();
  const ending = sending(() => new Promise(() => {}), lease).catch((failure) => failure.outcome);
  await vi.advanceTimersByTimeAsync(MINUTE);
  expect(await ending).toBe('unknown');
});
