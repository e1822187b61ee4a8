import type { User } from '@sojourn/accounts';
import type { KeptFix } from '@sojourn/core/detection';
import type { TimeRange } from '@sojourn/core/time';
import type { StoreAndClock } from '@sojourn/platform';
import { groupBy } from '@sojourn/runtime/collections';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import type { Reader, Store } from '@sojourn/store';
import { owners, SYSTEM } from '@sojourn/store';
import type { DeadLetter } from '../dead-letters/tables.ts';
import type { QueuedInput } from '../inputs.ts';
import { PrivacyMask } from '../privacy-mask.ts';
import { keptFixBatches } from './fixes.ts';

export async function* maskedBatches(
  context: StoreAndClock,
  mask: PrivacyMask,
  range: TimeRange,
): AsyncGenerator<KeptFix[]> {
  const masked = mask.forFixes();
  for await (const fixes of keptFixBatches(context, mask.user, range)) yield mapInSlices(mask.user.id, fixes, masked);
}

/** The kept fixes of a range as they may be shown: a place made private later hides what had been kept of it. */
export async function* visibleFixBatches(
  context: StoreAndClock,
  user: User,
  range: TimeRange,
): AsyncGenerator<KeptFix[]> {
  yield* maskedBatches(context, await PrivacyMask.load(context.store, user), range);
}

export async function maskedLetter(store: Store, owner: string, letter: DeadLetter): Promise<DeadLetter> {
  if (owner === SYSTEM) return letter;
  return (await PrivacyMask.find(store, owner))?.letter(letter) ?? { ...letter, body: null };
}

/** Takes the inputs of any users, and keeps each one's in order. Leaves out deleted users', and counts those that it cannot mask. */
export async function maskedInputs(
  store: Reader,
  inputs: QueuedInput[],
): Promise<{ inputs: QueuedInput[]; leftOut: number }> {
  const masked = { inputs: [] as QueuedInput[], leftOut: 0 };
  for (const [userId, own] of groupBy(inputs, ([userId]) => userId)) {
    const mask = await PrivacyMask.find(store, userId);
    if (mask) masked.inputs.push(...mask.inputs(own));
    else if (await store.get(owners, SYSTEM, userId)) masked.leftOut += own.length;
  }
  return masked;
}
