import timeZoneAt from '@photostructure/tz-lookup';
import { type Position, pointCellsAround } from '@sojourn/core/geo';
import { knownZone } from '@sojourn/core/time';
import { derivedId } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store';
import { type OwnVenue, ownVenues } from './tables.ts';

export interface VenueDraft extends Omit<OwnVenue, 'id' | 'timeZone'> {
  /** For one whose position is not known. */
  timeZone?: string;
  /** Names the venue at its source, such as `swarm/ID`. Drafts with one key are one venue. */
  key: string;
}

export function ownVenueId(userId: string, key: string): string {
  return derivedId(userId, 'venue', key).slice(0, 20);
}

/** Gives the user's venue with the draft's key, and stores it first if it is new. */
export async function keepVenue(store: Store, userId: string, { key, ...draft }: VenueDraft): Promise<OwnVenue> {
  const id = ownVenueId(userId, key);
  const fresh = { ...draft, id, timeZone: draft.timeZone ?? knownZone(timeZoneAt(draft.lat, draft.lon)) };
  return (await store.update(ownVenues, userId, id, (known) => (known ? undefined : fresh))) ?? fresh;
}

/** The user's venues in any of the circles, and some beyond them. */
export function ownVenuesAround(
  store: Store,
  userId: string,
  circles: (Position & { radius: number })[],
): Promise<OwnVenue[]> {
  const cells = new Set(circles.flatMap((circle) => pointCellsAround(circle, circle.radius)));
  return store.values(ownVenues, userId, { where: { cell: { in: [...cells] } }, orderBy: 'cell' });
}
