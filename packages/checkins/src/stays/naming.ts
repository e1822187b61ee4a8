import type { User } from '@sojourn/accounts';
import { distanceMetres, type Position } from '@sojourn/core/geo';
import { turnStayIntoVisit, venueSummary, visits } from '@sojourn/journal';
import { inTransaction, type Platform, type StoreAndClock } from '@sojourn/platform';
import { chunksOf } from '@sojourn/runtime/collections';
import { NotFoundError } from '@sojourn/runtime/errors';
import { allFinished } from '@sojourn/runtime/promises';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import { PrivacyMask, stays, trackForUpdate } from '@sojourn/tracking';
import { type OwnVenue, ownVenues, ownVenuesAround } from '@sojourn/venues';
import { closeStaleQuestions } from '../questions.ts';
import { inBoxAround } from '../takeovers/stays.ts';

/** A stay's centre is usually within this of the last one at the same venue. */
const THERE_METRES = 50;
/** The latest confirmed stays show where in a large venue the user spends their time. */
const SPOTS_COMPARED = 20;
/** Further from the venue than this, a confirmed stay is no guide to others. */
const REACH_METRES = 500;
const STAYS_A_TRANSACTION = 100;

async function requireVenue({ store }: StoreAndClock, mask: PrivacyMask, id: string): Promise<OwnVenue> {
  const venue = await store.require(ownVenues, mask.user.id, id, 'venue');
  if (mask.hidesStay(venue)) throw new NotFoundError('venue');
  return venue;
}

/** The ids of the stays beside the venue or a stay confirmed there, unless another of the user's venues is nearer. */
export async function staysAtVenue(context: StoreAndClock, user: User, venueId: string): Promise<string[]> {
  const { store, clock } = context;
  const mask = await PrivacyMask.load(store, user);
  const venue = await requireVenue(context, mask, venueId);
  const area = { lat: venue.lat, lon: venue.lon, radius: REACH_METRES };
  const [confirmed, around] = await Promise.all([
    store.values(visits, user.id, {
      where: { placeId: venueId, confirmedAt: { ne: null } },
      orderBy: 'arrivedAt',
      descending: true,
      limit: SPOTS_COMPARED,
    }),
    ownVenuesAround(store, user.id, [{ ...area, radius: REACH_METRES + THERE_METRES }]),
  ]);
  const spots = [venue, ...confirmed.flatMap(({ spot }) => spot ?? [])];
  const others = around.filter(({ id }) => id !== venueId);
  const isThere = (stay: Position): boolean => {
    const metres = Math.min(...spots.map((spot) => distanceMetres(spot, stay)));
    return metres <= THERE_METRES && others.every((other) => distanceMetres(other, stay) >= metres);
  };
  const found: string[] = [];
  for await (const rows of store.pages(stays, user.id, inBoxAround([area]))) {
    await mapInSlices(user.id, rows, ({ id, value }) => {
      if (value.expiresAt > clock.now() && isThere(value) && !mask.hidesStay(value)) found.push(id);
    });
  }
  return found;
}

/** Makes visits of those stays, with no number or delivery, and gives their count. Safe to repeat. */
export async function nameStaysAtVenue(platform: Platform, user: User, venueId: string): Promise<number> {
  let named = 0;
  for (const ids of chunksOf(await staysAtVenue(platform, user, venueId), STAYS_A_TRANSACTION)) {
    named += await inTransaction(platform, async (transaction) => {
      const { store, clock } = transaction;
      await trackForUpdate(transaction, user.id);
      const place = venueSummary(await store.require(ownVenues, user.id, venueId, 'venue'));
      const made = await allFinished(ids.map((id) => turnStayIntoVisit(store, user.id, id, place, clock.now())));
      await closeStaleQuestions(transaction, user);
      return made.filter(Boolean).length;
    });
  }
  return named;
}
