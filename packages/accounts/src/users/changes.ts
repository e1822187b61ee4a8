import { derivedId } from '@sojourn/runtime/tokens';
import { SYSTEM, type Transaction } from '@sojourn/store';
import { changeMarkers } from './tables.ts';

/** Few enough to read every second, and enough that one change invalidates little of a cache. */
const MARKER_COUNT = 1024;

export function markerOf(userId: string): number {
  return Number.parseInt(derivedId(userId).slice(0, 8), 16) % MARKER_COUNT;
}

/**
 * Invalidates what collectors have cached of the user and their devices, or of a group and its keys. `changeUser` does
 * this by itself.
 */
export function markUserChanged(transaction: Transaction, userId: string): Promise<void> {
  const id = String(markerOf(userId));
  return transaction.put(changeMarkers, SYSTEM, id, { id });
}
