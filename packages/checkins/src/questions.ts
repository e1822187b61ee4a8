import { getUser, requireUser, type User } from '@sojourn/accounts';
import { placesNear } from '@sojourn/core/detection';
import { metresOutside } from '@sojourn/core/geo';
import { planDeliveries } from '@sojourn/delivery';
import {
  deletedVisits,
  getVisit,
  requireVisibleVisit,
  type VenueChoice,
  type VisitRecord,
  visits,
} from '@sojourn/journal';
import { loadRules } from '@sojourn/places';
import { type InTransaction, inTransaction, type Platform, type StoreAndClock } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';
import { maskedBatches, PrivacyMask, trackForUpdate } from '@sojourn/tracking';
import { reviseCheckin } from './revision.ts';
import { type ChosenVenue, resolveVenue } from './stays/new-visit.ts';
import { asksAboutStay, confirmVenue, dropQuestion, hasLostItsStay } from './stays/questions.ts';

const EXPIRED_AT_ONCE = 500;

export function isOpenQuestion({ status, askUntil = 0 }: VisitRecord, now: number): boolean {
  return status === 'asking' && askUntil > now;
}

/** Whether the visit's place is private, or a private one has been drawn over where the person stayed in it. */
async function isPrivateVisit(context: StoreAndClock, mask: PrivacyMask, visit: VisitRecord): Promise<boolean> {
  const { place, arrivedAt, dwellEndedAt, device } = visit;
  if (mask.hidesPlace(place.id)) return true;
  let [all, hidden] = [0, 0];
  for await (const batch of maskedBatches(context, mask, { from: arrivedAt, to: dwellEndedAt + 1 })) {
    const fixes = batch.filter((fix) => fix.device === device);
    all += fixes.length;
    hidden += fixes.filter((fix) => fix.private).length;
  }
  if (all > 0) return 2 * hidden > all;
  // With no history, the place's centre is all that is known.
  return placesNear(mask.rules, place).some((other) => metresOutside(other, place) <= 0);
}

/** A question that ends without a yes is no check-in, so its cooldown ends with it. */
async function close(
  transaction: InTransaction,
  user: User,
  visitId: string,
  status: 'declined' | 'expired',
): Promise<void> {
  const visit = await getVisit(transaction.store, user.id, visitId);
  if (visit?.status !== 'asking') return;
  if (asksAboutStay(visit)) return dropQuestion(transaction, user.id, visit);
  await transaction.store.put(visits, user.id, visitId, { ...visit, status });
  await reviseCheckin(transaction, user, visit);
}

/** A question about a place ends only once that is private. */
async function isStale(transaction: InTransaction, user: User, question: VisitRecord): Promise<boolean> {
  const { store } = transaction;
  return asksAboutStay(question)
    ? hasLostItsStay(transaction, user.id, await loadRules(store, user), question)
    : isPrivateVisit(transaction, await PrivacyMask.load(store, user), question);
}

/** Closes the open questions to which a yes would now be wrong. Call it with any change to places or stays. */
export async function closeStaleQuestions(transaction: InTransaction, user: User): Promise<void> {
  for (const { id, value } of await transaction.store.list(visits, user.id, { orderBy: 'dueAt' }))
    if (await isStale(transaction, user, value)) await close(transaction, user, id, 'expired');
}

/** The venue that the answer means, where the visit is or may be at one. */
async function venueOf(
  platform: Platform,
  user: User,
  { place, spot = place, status }: VisitRecord,
  choice?: VenueChoice,
): Promise<ChosenVenue | undefined> {
  if (!choice && !place.kind) return undefined;
  // A check-in's venue is settled, and need not be found again.
  if (!choice && status !== 'asking') return place;
  const venue = await resolveVenue(platform, user, spot, choice ?? { id: place.id });
  if (!place.kind) throw new ConflictError('This is about one of your places. Check in, and then correct it.');
  return venue;
}

async function confirm(
  transaction: InTransaction,
  user: User,
  visitId: string,
  { venue, note }: { venue?: ChosenVenue; note?: string },
): Promise<void> {
  const { store } = transaction;
  const track = await trackForUpdate(transaction, user.id);
  const [asked, confirmedAt] = [await getVisit(store, user.id, visitId), transaction.clock.now()];
  if (!asked) return;
  if (asked.status === 'asking') {
    if (!isOpenQuestion(asked, confirmedAt) || (await isStale(transaction, user, asked)))
      return close(transaction, user, visitId, 'expired');
  } else if (!venue || asked.number === null) {
    return;
  }
  if (venue) return void (await confirmVenue(transaction, user, asked, venue, note));
  const number = ++track.lastNumber;
  const visit: VisitRecord = { ...asked, status: 'checked-in', number, confirmedAt, note: note ?? asked.note };
  await store.put(visits, user.id, visitId, visit);
  await planDeliveries(transaction, user, visit, 'arrival');
}

export interface Answer {
  yes: boolean;
  /** For a question about a stay, in place of the venue that it names. */
  venue?: VenueChoice;
  note?: string;
}

const CLOSED = 'This question is closed. You can still check in at the stay on Timeline, if it shows there.';

/**
 * A yes makes the visit a check-in, with the next number. It also confirms an automatic check-in at a venue. The same
 * answer twice is harmless.
 */
export async function answerQuestion(
  platform: Platform,
  userId: string,
  visitId: string,
  { yes, venue: choice, note }: Answer,
): Promise<VisitRecord> {
  const { store } = platform;
  const user = await requireUser(store, userId);
  const tombstone = await store.get(deletedVisits, userId, visitId);
  // A deleted check-in leaves its times, and a closed question about a stay does not.
  if (tombstone && tombstone.to === undefined) throw new ConflictError(CLOSED);
  const asked = await requireVisibleVisit(store, user, visitId);
  const venue = yes ? await venueOf(platform, user, asked, choice) : undefined;
  await inTransaction(platform, (transaction) =>
    yes ? confirm(transaction, user, visitId, { venue, note }) : close(transaction, user, visitId, 'declined'),
  );
  const visit = await getVisit(store, userId, visitId);
  if (!visit && !yes) return { ...asked, status: 'declined' };
  if (!visit) throw new ConflictError(CLOSED);
  if (yes === (visit.status === 'checked-in')) return visit;
  if (visit.status === 'checked-in') throw new ConflictError('This is already a check-in. Delete it to take it back.');
  const reason = visit.status === 'declined' ? 'was already answered with no' : 'has expired';
  throw new ConflictError(`This question ${reason}. You can still check in by hand, unless the place is private.`);
}

/** Closes a batch of unanswered questions, and says whether more are waiting. */
export async function expireQuestions(platform: Platform, now: number): Promise<boolean> {
  const { store } = platform;
  const due = await store.due(visits, { upTo: now, limit: EXPIRED_AT_ONCE });
  for (const { owner, id } of due) {
    const user = await getUser(store, owner);
    await (user
      ? inTransaction(platform, (transaction) => close(transaction, user, id, 'expired'))
      : store.remove(visits, owner, id));
  }
  return due.length === EXPIRED_AT_ONCE;
}
