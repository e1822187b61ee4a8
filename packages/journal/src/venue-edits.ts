import { NotFoundError } from '@sojourn/runtime/errors';
import { allFinished } from '@sojourn/runtime/promises';
import type { Store } from '@sojourn/store';
import { type OwnVenue, ownVenues } from '@sojourn/venues';
import { visits } from './tables.ts';
import { changeVisit, venueSummary } from './visits.ts';

const VISITS_A_TRANSACTION = 200;

/** Changes one of the user's venues, and then its visits. Nothing is sent. Repeating it finishes one that was cut short. */
export async function editVenue(
  store: Store,
  userId: string,
  venueId: string,
  changes: Partial<Pick<OwnVenue, 'name' | 'category' | 'tags'>>,
): Promise<OwnVenue> {
  const edited = await store.update(ownVenues, userId, venueId, (venue) => venue && { ...venue, ...changes });
  if (!edited) throw new NotFoundError('venue');
  // Visits hold no copy of its tags.
  if (!('name' in changes || 'category' in changes)) return edited;
  const query = { where: { placeId: venueId }, orderBy: 'arrivedAt', limit: VISITS_A_TRANSACTION } as const;
  for await (const rows of store.pages(visits, userId, query)) {
    await store.transaction(async (transaction) => {
      // Read again, so that a slow run cannot undo a later edit.
      const place = venueSummary(await transaction.require(ownVenues, userId, venueId, 'venue'));
      const changing = rows.map(({ id }) =>
        changeVisit(transaction, userId, id, (visit) =>
          visit.place.kind === 'venue' && visit.place.id === venueId ? { ...visit, place } : undefined,
        ),
      );
      await allFinished(changing);
    });
  }
  return edited;
}
