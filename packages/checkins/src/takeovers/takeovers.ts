import type { Place } from '@sojourn/core/geo';
import { SECOND } from '@sojourn/core/time';
import { changeVisit, placeSummary, type VisitRecord, visits } from '@sojourn/journal';
import { places } from '@sojourn/places';
import type { InTransaction, Platform } from '@sojourn/platform';
import { allFinished } from '@sojourn/runtime/promises';
import { newId } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store';
import { PrivacyMask } from '@sojourn/tracking';
import { mayHoldStays, takeOverStays } from './stays.ts';
import { type Takeover, takeovers } from './tables.ts';

const ABANDONED_AFTER_MS = 60 * SECOND;
const VISITS_A_TRANSACTION = 100;
const TAKEOVERS_AT_ONCE = 10;

function isOpen(place: Place | undefined): place is Place {
  return place !== undefined && place.mode !== 'private';
}

/**
 * Notes that the places have a past to take over, if they have. Call it once the transaction has read the user's row and
 * track, which all that store a stay rewrite, and pass the result to `finishTakeover` after the commit.
 */
export async function scheduleTakeover(
  { store, clock }: InTransaction,
  userId: string,
  changed: Place[],
  venueId?: string,
): Promise<Takeover | undefined> {
  const open = changed.filter(isOpen);
  if (venueId === undefined && !(await mayHoldStays(store, userId, open))) return undefined;
  const takeover = {
    id: newId(),
    placeIds: open.map(({ id }) => id),
    venueId,
    dueAt: clock.now() + ABANDONED_AFTER_MS,
  };
  await store.put(takeovers, userId, takeover.id, takeover);
  return takeover;
}

/** They keep their numbers, times and notes. One that a private place hides stays with the venue, and so stays hidden. */
async function takeOverVisits(store: Store, userId: string, venueId: string, place: Place): Promise<void> {
  const mask = await PrivacyMask.find(store, userId);
  const moved = (visit: VisitRecord): VisitRecord | undefined =>
    visit.place.id === venueId && visit.status === 'checked-in' && mask && !mask.hidesVisit(visit)
      ? { ...visit, place: placeSummary(place), spot: undefined }
      : undefined;
  const query = { where: { placeId: venueId }, orderBy: 'arrivedAt', limit: VISITS_A_TRANSACTION } as const;
  for await (const rows of store.pages(visits, userId, query)) {
    await store.transaction((transaction) =>
      allFinished(rows.map(({ id }) => changeVisit(transaction, userId, id, moved))),
    );
  }
}

/** Safe to repeat, and to run twice at once. */
export async function finishTakeover(platform: Platform, userId: string, takeover: Takeover): Promise<void> {
  const { store } = platform;
  const { id, placeIds, venueId } = takeover;
  const open = (await allFinished(placeIds.map((placeId) => store.get(places, userId, placeId)))).filter(isOpen);
  if (venueId !== undefined && open[0]) await takeOverVisits(store, userId, venueId, open[0]);
  await takeOverStays(platform, userId, open);
  await store.remove(takeovers, userId, id);
}

/** For maintenance. Says whether more may be waiting. */
export async function finishAbandonedTakeovers(platform: Platform, now: number): Promise<boolean> {
  const due = await platform.store.due(takeovers, { upTo: now, limit: TAKEOVERS_AT_ONCE });
  await allFinished(due.map(({ owner, value }) => finishTakeover(platform, owner, value)));
  return due.length === TAKEOVERS_AT_ONCE;
}
