import { setTimeout as sleep } from 'node:timers/promises';
import type { User } from '@sojourn/accounts';
import { SECOND } from '@sojourn/core/time';
import { type ConnectionContext, connectionOf, type Destination } from '@sojourn/delivery';
import { KINDS } from '@sojourn/destinations/kinds';
import type { Whereabouts } from '@sojourn/destinations/port';
import type { Platform } from '@sojourn/platform';
import { updateIfSameCredentials } from './destination-health.ts';

/** Home Assistant subscribes to a topic only after it has seen the discovery message and set up the entity. */
const TIME_TO_SUBSCRIBE_MS = 3 * SECOND;

/** Sets the current place, which also announces the destination. It gives the time of the first announcement. */
export async function showPlace(
  platform: ConnectionContext & Pick<Platform, 'store'>,
  user: User,
  destination: Destination,
  here: Whereabouts,
): Promise<number> {
  await KINDS[destination.kind].currentPlace?.show(connectionOf(platform, user, destination), here);
  if (destination.announcedAt !== undefined) return destination.announcedAt;
  const announcedAt = platform.clock.now();
  await updateIfSameCredentials(platform.store, user.id, destination, (found) =>
    found.announcedAt === undefined ? { ...found, announcedAt } : undefined,
  );
  return announcedAt;
}

/** An event is not retained, so one that came close behind the first announcement would reach nobody. */
export async function untilSubscribed(
  platform: ConnectionContext & Pick<Platform, 'store'>,
  user: User,
  destination: Destination,
  whereabouts: () => Promise<Whereabouts>,
): Promise<void> {
  const announcedAt = destination.announcedAt ?? (await showPlace(platform, user, destination, await whereabouts()));
  const waitMs = Math.min(announcedAt - platform.clock.now(), 0) + TIME_TO_SUBSCRIBE_MS;
  if (waitMs > 0) await sleep(waitMs);
}
