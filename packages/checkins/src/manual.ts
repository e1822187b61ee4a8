import type { User } from '@sojourn/accounts';
import { manualCheckin, pauseDuring, REPORTED_WITHIN_MS } from '@sojourn/core/detection';
import type { Place } from '@sojourn/core/geo';
import { MINUTE, type TimeRange } from '@sojourn/core/time';
import { newVisitRecord, requireVisit, timeOfVisit, type VisitRecord, visits } from '@sojourn/journal';
import { loadRules } from '@sojourn/places';
import { inTransaction, type Platform, type StoreAndClock } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import { editState, trackForUpdate } from '@sojourn/tracking';
import { corrected, refuseBackwardVisit, refusePrivatePlace } from './corrections.ts';
import { answerQuestion, isOpenQuestion } from './questions.ts';
import { recordVisit } from './record-events.ts';
import { venueVisitAt } from './stays/at-places.ts';
import { alreadyThere } from './stays/questions.ts';
import { checkInDuring, unannouncedDuring } from './unannounced.ts';

/** Arrivals at one place within this time count as the same one, as when a button is pressed twice. */
const SAME_ARRIVAL_MS = 15 * MINUTE;

/** The check-in or open question that already covers an arrival at that place and time, if any. */
async function findSameVisit(
  { store, clock }: StoreAndClock,
  userId: string,
  placeId: string,
  at: number,
): Promise<VisitRecord | undefined> {
  const now = Math.max(clock.now(), at);
  const where = { placeId, arrivedAt: { lt: at + SAME_ARRIVAL_MS }, endsAt: { gte: at - REPORTED_WITHIN_MS } };
  const near = await store.values(visits, userId, { where, orderBy: 'arrivedAt', descending: true });
  return near.find(
    (visit) => (visit.number !== null || isOpenQuestion(visit, now)) && at <= timeOfVisit(visit, now).to,
  );
}

/** The visit, made longer where the user's times reach past its own. */
function widened(visit: VisitRecord, { from, to }: TimeRange): VisitRecord {
  return corrected(visit, {
    arrivedAt: from < visit.arrivedAt ? from : undefined,
    leftAt: visit.leftAt !== null && to > visit.leftAt ? to : undefined,
  });
}

/**
 * Refuses a duplicate check-in. If an open question covers the same visit, this answers it with yes, and an unannounced
 * visit becomes the check-in.
 */
export async function checkInByHand(
  platform: Platform,
  user: User,
  place: Place,
  when: { arrivedAt?: number; leftAt?: number; note?: string },
): Promise<VisitRecord> {
  const { store, clock } = platform;
  const now = clock.now();
  const { arrivedAt = now, leftAt = null, note } = when;
  refusePrivatePlace(place);
  refuseBackwardVisit({ arrivedAt, leftAt });
  const rules = await loadRules(store, user);
  const logOnly = place.mode === 'log' || pauseDuring(rules, arrivedAt, arrivedAt) || pauseDuring(rules, now, now);
  const late = leftAt !== null || arrivedAt < now - SAME_ARRIVAL_MS;
  const decided = { id: newId(), placeId: place.id, arrivedAt, dwellEndedAt: arrivedAt, decidedAt: now, device: '' };
  const record = newVisitRecord(
    user.id,
    { ...decided, weak: false, late, action: logOnly ? 'log' : 'check-in' },
    place,
    now,
  );

  const time = { from: arrivedAt, to: leftAt ?? arrivedAt };

  const { existing, id = record.id } = await inTransaction(platform, async (transaction) => {
    const track = await trackForUpdate(transaction, user.id);
    const same = await findSameVisit(transaction, user.id, place.id, arrivedAt);
    if (same) return { existing: same };
    const atVenue = await venueVisitAt(transaction, user.id, place, time);
    if (atVenue) throw alreadyThere(atVenue);
    const byHand = { from: arrivedAt, to: leftAt, logOnly: record.logOnly };
    const unannounced = await unannouncedDuring(transaction, user.id, rules, place.id, byHand);
    if (unannounced) {
      const fields = { note, late, logOnly: record.logOnly };
      const visit = await checkInDuring(transaction, user, widened(unannounced, time), fields);
      editState(track, rules, manualCheckin(undefined, { ...visit, placeId: place.id }));
      return { id: visit.id };
    }
    editState(track, rules, manualCheckin(decided.id, { placeId: place.id, arrivedAt, leftAt }));
    await recordVisit({ transaction, user, track }, { ...record, origin: 'manual', device: null, leftAt, note });
    return {};
  });
  if (!existing) return requireVisit(store, user.id, id);
  if (existing.status === 'asking') return answerQuestion(platform, user.id, existing.id, { yes: true, note });
  throw new ConflictError(`You are already checked in there at that time, as number ${existing.number}.`);
}
