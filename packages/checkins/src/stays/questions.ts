import type { User } from '@sojourn/accounts';
import { isPrivateStay, placesNear, type Rules } from '@sojourn/core/detection';
import { metresOutside } from '@sojourn/core/geo';
import { planDeliveries, withdrawDeliveries } from '@sojourn/delivery';
import {
  deletedVisits,
  isCovered,
  isGuessed,
  timeOfVisit,
  type VisitRecord,
  visitIdOf,
  visits,
} from '@sojourn/journal';
import type { InTransaction } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';
import { corrected } from '../corrections.ts';
import { forgetVenueOf } from '../unvisited-venues.ts';
import { type ChosenVenue, checkIn, isAtVenue, keptPlace } from './new-visit.ts';

export function questionIdOf(userId: string, stayId: string): string {
  return visitIdOf(userId, `question/${stayId}`);
}

export function asksAboutStay({ status, spot }: VisitRecord): boolean {
  return status === 'asking' && spot !== undefined;
}

/** Visits are kept for good, and a stay is not. So all that is left is the id, which tells neither where nor when. */
export async function dropQuestion(transaction: InTransaction, userId: string, { id }: VisitRecord): Promise<void> {
  await transaction.store.remove(visits, userId, id);
  await transaction.store.put(deletedVisits, userId, id, { id });
  await withdrawDeliveries(transaction, userId, id, { undo: false });
}

/** Whether the question's stay has since been hidden, deleted, named or drawn into a place. */
export async function hasLostItsStay(
  { store, clock }: InTransaction,
  userId: string,
  rules: Rules,
  question: VisitRecord,
): Promise<boolean> {
  const { place, spot = place, guesses = [] } = question;
  if ([spot, place, ...guesses].some((position) => isPrivateStay(rules, position))) return true;
  if (placesNear(rules, spot).some((drawn) => metresOutside(drawn, spot) <= 0)) return true;
  return isCovered(store, userId, { lat: spot.lat, lon: spot.lon, ...timeOfVisit(question, clock.now()) });
}

/** The user's yes to a question or an automatic check-in. Saying it again changes nothing but the note. */
export async function confirmVenue(
  transaction: InTransaction,
  user: User,
  before: VisitRecord,
  venue: ChosenVenue,
  note = before.note,
): Promise<VisitRecord> {
  const { store, clock } = transaction;
  const confirmed = { ...before, confirmedAt: before.confirmedAt ?? clock.now(), note };
  if (before.status === 'asking') {
    return checkIn(transaction, user, { ...confirmed, place: await keptPlace(store, user.id, venue) });
  }
  const isMoved = !isAtVenue(before, venue);
  if (!isGuessed(before)) {
    if (isMoved) throw alreadyThere(before);
    if (note === before.note) return before;
  }
  const visit = isMoved ? corrected(confirmed, { place: await keptPlace(store, user.id, venue) }) : confirmed;
  await store.put(visits, user.id, visit.id, visit);
  if (visit.place.id !== before.place.id) await forgetVenueOf(store, user.id, before);
  await planDeliveries(transaction, user, visit, isMoved || note !== before.note ? 'correction' : 'confirmation');
  return visit;
}

export function alreadyThere({ place, number }: VisitRecord): ConflictError {
  return new ConflictError(
    number === null
      ? `That time is already a visit to ${place.name}.`
      : `You are already checked in at ${place.name} at that time, as number ${number}.`,
  );
}
