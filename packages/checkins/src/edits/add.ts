import type { User } from '@sojourn/accounts';
import { cedeStays, placeSummary, type VisitRecord, venueSummary, visitIdOf, visits } from '@sojourn/journal';
import { places } from '@sojourn/places';
import type { Platform } from '@sojourn/platform';
import { ConflictError, InputError, NotFoundError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store';
import { PrivacyMask } from '@sojourn/tracking';
import { ownVenues } from '@sojourn/venues';
import { refusePrivatePlace } from '../corrections.ts';
import { closeStaleQuestions } from '../questions.ts';
import { reviseCheckin } from '../revision.ts';
import { editVisits, visitsWithin } from './editing.ts';

interface PastVisit extends Pick<VisitRecord, 'arrivedAt' | 'note' | 'tags'> {
  /** Of a place, or of one of the user's venues. */
  placeId: string;
  leftAt: number;
}

async function visitedPlace(store: Store, user: User, id: string): Promise<VisitRecord['place']> {
  const [place, venue] = await Promise.all([store.get(places, user.id, id), store.get(ownVenues, user.id, id)]);
  if (place) {
    refusePrivatePlace(place);
    return placeSummary(place);
  }
  if (!venue || (await PrivacyMask.load(store, user)).hidesStay(venue)) throw new NotFoundError('place');
  return venueSummary(venue);
}

/** Records a visit that no device saw. It takes no number, starts no cooldown and is sent nowhere. */
export function addPastVisit(platform: Platform, user: User, { placeId, ...given }: PastVisit): Promise<VisitRecord> {
  const { arrivedAt: from, leftAt: to } = given;
  return editVisits(platform, user.id, async (transaction, { state }) => {
    const { store, clock } = transaction;
    const place = await visitedPlace(store, user, placeId);
    if (to <= from) throw new InputError('leftAt: must be after the arrival', { field: 'leftAt' });
    if ((await visitsWithin(transaction, user.id, placeId, { from, to })).length > 0)
      throw new ConflictError('You have a visit there at that time. Correct its times instead.');
    // The check-in that is on its way would be taken for this visit, and lost.
    if (state.visits.some((open) => open.dwell && open.placeId === placeId && open.arrivedAt <= to))
      throw new ConflictError('You seem to be there now, and that visit is about to be recorded.');
    const visit: VisitRecord = {
      ...{ id: visitIdOf(user.id, newId()), status: 'checked-in', origin: 'manual', number: null, place, ...given },
      ...{ dwellEndedAt: from, decidedAt: clock.now(), recordedAt: clock.now(), device: null },
      ...{ leftUncertain: false, weak: false, late: true, logOnly: true },
    };
    await store.put(visits, user.id, visit.id, visit);
    // Detection remembers it, so that a phone that reports that time later adds no second visit.
    if (!place.kind) await reviseCheckin(transaction, user, visit, visit);
    await cedeStays(store, user.id, visit);
    await closeStaleQuestions(transaction, user);
    return visit;
  });
}
