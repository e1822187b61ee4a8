import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '@sojourn/core/time';
import type { DestinationOwner } from '@sojourn/delivery';
import { type ConnectionContext, connectionOf, type Destination } from '@sojourn/delivery';
import { KINDS } from '@sojourn/destinations/kinds';
import type { GroupWhereabouts, Whereabouts } from '@sojourn/destinations/port';
import type { Platform } from '@sojourn/platform';
import { updateIfSameCredentials } from './destination-health.ts';

/** Home Assistant subscribes to a topic only after it has seen the discovery message and set up the entity. */
const TIME_TO_SUBSCRIBE_MS = 3 * SECOND;

/** Sets the current place, which also announces the destination. It gives the time of the first announcement. */
export async function showPlace(
  platform: ConnectionContext & Pick<Platform, 'store'>,
  owner: DestinationOwner,
  destination: Destination,
  here: Whereabouts | GroupWhereabouts,
): Promise<number> {
  await KINDS[destination.kind].currentPlace?.show(connectionOf(platform, owner, destination), here);
  if (destination.announcedAt !== undefined) return destination.announcedAt;
  const announcedAt = platform.clock.now();
  await updateIfSameCredentials(platform.store, owner.id, destination, (found) =>
    found.announcedAt === undefined ? { ...found, announcedAt } : undefined,
  );
  return announcedAt;
}

/** An event is not retained, so one that came close behind the first announcement would reach nobody. */
export async function untilSubscribed(
  platform: ConnectionContext & Pick<Platform, 'store'>,
  owner: DestinationOwner,
  destination: Destination,
  whereabouts: () => Promise<Whereabouts | GroupWhereabouts>,
): Promise<void> {
  const announcedAt = destination.announcedAt ?? (await showPlace(platform, owner, destination, await whereabouts()));
  const waitMs = Math.min(announcedAt - platform.clock.now(), 0) + TIME_TO_SUBSCRIBE_MS;
  if (waitMs > 0) await sleep(waitMs);
}
