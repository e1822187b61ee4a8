import { metresOutside } from '@sojourn/core/geo';
import { DAY } from '@sojourn/core/time';
import { type GroupCheckIn, groupCheckIns } from '@sojourn/groups';
import { places } from '@sojourn/places';
import type { StoreAndClock } from '@sojourn/platform';

/** Enough to reach back past the stops inside one large place. */
const RECENT_CHECK_INS = 20;
export const STALE_AFTER_MS = DAY;
const SHOWN_FOR_MS = 7 * DAY;

export interface Presence extends GroupCheckIn {
  number: number;
  /** It began over a day ago, so its departure may never be told. */
  isStale: boolean;
}

/**
 * The shared place that a member has reached, at `since` or later, and has not been heard to leave. It follows only from
 * what the group was told and from the agreement, so a pause or a private place changes nothing here.
 */
export async function presenceOf(
  { store, clock }: StoreAndClock,
  { groupId, userId, since }: { groupId: string; userId: string; since: number },
): Promise<Presence | undefined> {
  const now = clock.now();
  const recent = await store.values(groupCheckIns, groupId, {
    where: { userId, arrivedAt: { gte: now - SHOWN_FOR_MS }, beganAt: { gte: since } },
    orderBy: 'arrivedAt',
    descending: true,
    limit: RECENT_CHECK_INS,
  });
  for (const [i, checkIn] of recent.entries()) {
    const copy = checkIn.leftAt === null ? await store.get(places, userId, checkIn.place.id) : undefined;
    if (!copy?.shared || copy.shared.since > checkIn.arrivedAt) continue;
    const hasMovedOn = recent.slice(0, i).some(({ place }) => place.id === copy.id || metresOutside(copy, place) > 0);
    if (hasMovedOn) continue;
    const place = { ...checkIn.place, name: copy.name };
    return { ...checkIn, place, isStale: now - checkIn.arrivedAt > STALE_AFTER_MS };
  }
  return undefined;
}
