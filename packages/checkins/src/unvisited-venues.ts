import { changeUser } from '@sojourn/accounts';
import { changeDestination, destinations } from '@sojourn/delivery';
import { type VisitRecord, visits } from '@sojourn/journal';
import { inTransaction, type Platform } from '@sojourn/platform';
import type { Store } from '@sojourn/store';
import { trackForUpdate } from '@sojourn/tracking';
import { forgetLookUps, ownVenues } from '@sojourn/venues';

const VENUES_AT_ONCE = 200;

/** Removes some of the user's venues, and what their destinations call them. */
export async function forgetVenues(store: Store, userId: string, ids: string[]): Promise<void> {
  for (const id of ids) await store.remove(ownVenues, userId, id);
  for (const { id, venues } of await store.all(destinations, userId)) {
    if (!ids.some((venueId) => venueId in venues)) continue;
    await changeDestination(store, userId, id, (found) => ({
      ...found,
      venues: Object.fromEntries(Object.entries(found.venues).filter(([venueId]) => !ids.includes(venueId))),
    }));
  }
}

/** For the transaction that removes a visit. Its venue goes too, if it was the last there. */
export async function forgetVenueOf(store: Store, userId: string, { id, place }: VisitRecord): Promise<void> {
  await forgetLookUps(store, userId);
  const others = await store.count(visits, userId, { placeId: place.id, id: { ne: id } });
  if (others === 0) await forgetVenues(store, userId, [place.id]);
}

async function unvisited({ store }: Platform, userId: string, ids: string[]): Promise<string[]> {
  const counts = await store.totals(visits, userId, { where: { placeId: { in: ids } }, groupBy: 'placeId' });
  const visited = new Set(counts.map(({ group }) => group));
  return ids.filter((id) => !visited.has(id));
}

/** A venue of the user's own tells where they have been, so it must not outlast their visits there. */
export async function forgetUnvisitedVenues(platform: Platform, userId: string): Promise<void> {
  for await (const rows of platform.store.pages(ownVenues, userId, { limit: VENUES_AT_ONCE })) {
    const found = await unvisited(
      platform,
      userId,
      rows.map(({ id }) => id),
    );
    if (found.length === 0) continue;
    await inTransaction(platform, async (transaction) => {
      // Whatever adds a visit rewrites one of these two rows.
      await trackForUpdate(transaction, userId);
      await changeUser(transaction.store, userId, (unchanged) => unchanged);
      await forgetVenues(transaction.store, userId, await unvisited(transaction, userId, found));
    });
  }
}
