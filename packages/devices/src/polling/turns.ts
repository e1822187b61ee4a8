import { type Store, SYSTEM } from '@sojourn/store';
import type { Quota } from './quotas.ts';
import { type Provider, providers } from './tables.ts';

/** The most of a quota that goes to sources that jump the line, so that the others never starve. */
const URGENT_SHARE = 0.75;
/** Turns are booked a little slower than requests may go, so that a wait for a slot always drains. */
const BOOKED_SHARE = 0.97;

const UNUSED: Provider = {
  nextSlotAt: 0,
  lineEndsAt: 0,
  urgentLineEndsAt: 0,
  blockedUntil: 0,
  usage: { minute: 0, requests: 0, before: 0 },
};

/** Changes a provider's row. `change` may run again, and what it gave the last time is the result. */
export async function changeProvider<Result>(
  store: Store,
  provider: string,
  change: (state: Provider) => [Provider | undefined, Result],
): Promise<Result> {
  let result: Result | undefined;
  await store.update(providers, SYSTEM, provider, (state = UNUSED) => {
    const [changed, outcome] = change(state);
    result = outcome;
    return changed;
  });
  return result as Result;
}

/**
 * Gives each due source a time for its poll. They are served in the order that they fell due, so when demand exceeds
 * the quota every interval stretches by the same wait. An urgent one takes the shorter line, and lengthens both.
 */
export function bookTurns(state: Provider, quota: Quota, urgencies: boolean[], now: number): [Provider, number[]] {
  const spacingMs = quota.spacingMs / BOOKED_SHARE;
  const opensAt = Math.max(now, state.blockedUntil);
  let lineEndsAt = Math.max(opensAt, state.lineEndsAt);
  let urgentLineEndsAt = Math.max(opensAt, state.urgentLineEndsAt);
  const turns = urgencies.map((urgent) => {
    const jumps = urgent && urgentLineEndsAt <= lineEndsAt;
    const turn = jumps ? urgentLineEndsAt : lineEndsAt;
    if (jumps) urgentLineEndsAt += spacingMs / URGENT_SHARE;
    lineEndsAt += spacingMs;
    return Math.floor(turn);
  });
  return [{ ...state, lineEndsAt, urgentLineEndsAt }, turns];
}
