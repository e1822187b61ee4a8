import { SECOND } from '@sojourn/core/time';
import { KINDS } from '@sojourn/destinations/kinds';
import type { Platform } from '@sojourn/platform';
import type { Store } from '@sojourn/store';
import { type Destination, shownPlaces } from '../tables.ts';
import { type ConnectionContext, connectionOf } from './connection.ts';
import type { DestinationOwner } from './owner.ts';

/** The API's reply waits for the clearing, so it is kept short. */
export const CLEARING_TIMEOUT_MS = 5 * SECOND;

/** Has the current place sent again at `dueAt`, whatever the destination is thought to show. */
export async function invalidateShownPlace(
  store: Store,
  ownerId: string,
  { id, kind }: Destination,
  dueAt: number,
): Promise<void> {
  if (KINDS[kind].currentPlace) await store.put(shownPlaces, ownerId, id, { fingerprint: null, dueAt });
}

/** Call with a change that may alter what the user's destinations should show as the current place. */
export async function recheckShownPlaces(
  { store, clock }: Pick<Platform, 'store' | 'clock'>,
  ownerId: string,
): Promise<void> {
  const dueAt = clock.now();
  const rows = await store.list(shownPlaces, ownerId);
  await Promise.all(
    rows.map(({ id }) => store.update(shownPlaces, ownerId, id, (found) => found && { ...found, dueAt })),
  );
}

/**
 * For a destination that is deleted or has moved. It makes a request, so call it outside any transaction. It is tried
 * once, because the old credentials are not kept.
 */
export async function clearShownPlace(
  platform: ConnectionContext & Pick<Platform, 'log'>,
  owner: DestinationOwner,
  destination: Destination,
): Promise<void> {
  const { currentPlace } = KINDS[destination.kind];
  try {
    const memberKeys = Object.keys(destination.memberDevices ?? {});
    await currentPlace?.clear(
      { ...connectionOf(platform, owner, destination), timeoutMs: CLEARING_TIMEOUT_MS },
      memberKeys,
    );
  } catch {
    platform.log.warn({ destination: destination.id }, 'A current place could not be cleared');
  }
}
