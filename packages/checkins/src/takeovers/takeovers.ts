import type { Place } from '@sojourn/core/geo';
import { MINUTE } from '@sojourn/core/time';
import { changeVisit, placeSummary, type VisitRecord, visits, withoutSpareSpot } from '@sojourn/journal';
import { places } from '@sojourn/places';
import type { InTransaction, Platform } from '@sojourn/platform';
import { allFinished } from '@sojourn/runtime/promises';
import { newId } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store';
import { getTrack, PrivacyMask, trackForUpdate } from '@sojourn/tracking';
import { holdsOpenStay, mayHoldStays, takeOverStays } from './stays.ts';
import { type Takeover, takeovers } from './tables.ts';

/** The wait for a stay to end grows with the time waited, as a phone may never report again. */
const WAIT_SHARE = 0.02;
const VISITS_A_TRANSACTION = 100;
const TAKEOVERS_AT_ONCE = 10;

function isShown(place: Place | undefined): place is Place {
  return place !== undefined && place.mode !== 'private';
}

/**
 * Notes that the places have a past to take over, if they have. Call it once the transaction has read the user's row,
 * which an import rewrites, and pass the result to `finishTakeover` after the commit.
 */
export async function scheduleTakeover(
  transaction: InTransaction,
  userId: string,
  changed: Place[],
  venueId?: string,
): Promise<Takeover | undefined> {
  const { store, clock } = transaction;
  const [shown, now] = [changed.filter(isShown), clock.now()];
  const track = await trackForUpdate(transaction, userId);
  const hasPast =
    venueId !== undefined || holdsOpenStay(track, shown, now, now) || (await mayHoldStays(store, userId, shown));
  if (!hasPast) return undefined;
  const takeover = { id: newId(), placeIds: shown.map(({ id }) => id), venueId, createdAt: now, dueAt: now + MINUTE };
  await store.put(takeovers, userId, takeover.id, takeover);
  return takeover;
}

/** They keep their numbers, times and notes. One that a private place hides stays with the venue, and so stays hidden. */
async function takeOverVisits(store: Store, userId: string, venueId: string, place: Place): Promise<void> {
  const mask = await PrivacyMask.find(store, userId);
  const moved = (visit: VisitRecord): VisitRecord | undefined =>
    visit.place.id === venueId && visit.status === 'checked-in' && mask && !mask.hidesVisit(visit)
      ? withoutSpareSpot({ ...visit, place: placeSummary(place) })
      : undefined;
  const query = { where: { placeId: venueId }, orderBy: 'arrivedAt', limit: VISITS_A_TRANSACTION } as const;
  for await (const rows of store.pages(visits, userId, query)) {
    await store.transaction((transaction) =>
      allFinished(rows.map(({ id }) => changeVisit(transaction, userId, id, moved))),
    );
  }
}

/** Safe to repeat, and to run twice at once. A stay under way is taken over once it has ended and been stored. */
export async function finishTakeover(platform: Platform, userId: string, takeover: Takeover): Promise<void> {
  const { store, clock } = platform;
  const { id, placeIds, venueId, createdAt } = takeover;
  const shown = (await allFinished(placeIds.map((placeId) => store.get(places, userId, placeId)))).filter(isShown);
  // Read first, or a stay that is being stored could be missed.
  const [track, now] = [await getTrack(store, userId), clock.now()];
  if (venueId !== undefined && shown[0]) await takeOverVisits(store, userId, venueId, shown[0]);
  await takeOverStays(platform, userId, shown, createdAt);
  const mustWait = track !== undefined && holdsOpenStay(track, shown, createdAt, now);
  const dueAt = now + Math.max(MINUTE, (now - createdAt) * WAIT_SHARE);
  await store.update(takeovers, userId, id, (found) => (found && mustWait ? { ...found, dueAt } : null));
}

/** For maintenance. Says whether more may be waiting. */
export async function finishDueTakeovers(platform: Platform, now: number): Promise<boolean> {
  const due = await platform.store.due(takeovers, { upTo: now, limit: TAKEOVERS_AT_ONCE });
  await allFinished(due.map(({ owner, value }) => finishTakeover(platform, owner, value)));
  return due.length === TAKEOVERS_AT_ONCE;
}
