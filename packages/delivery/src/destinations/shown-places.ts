import { SECOND } from '@sojourn/core/time/time';
import { KINDS } from '@sojourn/destinations/kinds';
import type { Platform } from '@sojourn/platform/platform';
import type { Store } from '@sojourn/store/store';
import { type Destination, shownPlaces } from '../tables.ts';
import { connectionOf } from './connection.ts';

/** A request waits for this. */
const CLEARING_TIMEOUT_MS = 5 * SECOND;

/** Has the current place sent again at `dueAt`, whatever the destination is thought to show. */
export function doubtShownPlace(store: Store, userId: string, destinationId: string, dueAt: number): Promise<void> {
  return store.put(shownPlaces, userId, destinationId, { fingerprint: null, dueAt });
}

/** For a destination that is new, changed or reconnected, so that its listeners find it before its next event. */
export async function announceDestination(store: Store, userId: string, { id, kind }: Destination): Promise<void> {
  if (KINDS[kind].currentPlace) await doubtShownPlace(store, userId, id, Date.now());
}

/** Call after a change that may alter what the user's destinations should show as the current place. */
export async function recheckShownPlaces(store: Store, userId: string): Promise<void> {
  for await (const rows of store.pages(shownPlaces, userId)) {
    await Promise.all(
      rows.map(({ id }) => store.update(shownPlaces, userId, id, (found) => found && { ...found, dueAt: Date.now() })),
    );
  }
}

/** For a destination that is deleted or has moved. It is tried once, because its credentials are not kept. */
export async function clearShownPlace(platform: Platform, userId: string, destination: Destination): Promise<void> {
  const { currentPlace } = KINDS[destination.kind];
  if (!currentPlace || !(await platform.store.get(shownPlaces, userId, destination.id))) return;
  try {
    await currentPlace.clear({ ...connectionOf(platform, userId, destination), timeoutMs: CLEARING_TIMEOUT_MS });
  } catch {
    platform.log.warn({ destination: destination.id }, 'A current place could not be cleared');
  }
}
