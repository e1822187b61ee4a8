import { getUser, requireUser, type User } from '@sojourn/accounts';
import { placesNear } from '@sojourn/core/detection';
import { metresOutside } from '@sojourn/core/geo';
import { planDeliveries } from '@sojourn/delivery';
import { getVisit, requireVisit, type VisitRecord, visits } from '@sojourn/journal';
import { type InTransaction, inTransaction, type Platform, type StoreAndClock } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';
import { maskedBatches, PrivacyMask, trackForUpdate } from '@sojourn/tracking';
import { reviseCheckin } from './revision.ts';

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
  await transaction.store.put(visits, user.id, visitId, { ...visit, status });
  await reviseCheckin(transaction, user, visit);
}

/** Closes the open questions about stays that now lie in a private place. */
export async function closePrivateQuestions(transaction: InTransaction, user: User): Promise<void> {
  const { store } = transaction;
  const open = await store.list(visits, user.id, { orderBy: 'dueAt' });
  if (open.length === 0) return;
  const mask = await PrivacyMask.load(store, user);
  for (const { id, value } of open)
    if (await isPrivateVisit(transaction, mask, value)) await close(transaction, user, id, 'expired');
}

async function confirm(transaction: InTransaction, user: User, visitId: string): Promise<void> {
  const { store } = transaction;
  const [asked, confirmedAt] = [await requireVisit(store, user.id, visitId), transaction.clock.now()];
  if (!isOpenQuestion(asked, confirmedAt)) return;
  if (await isPrivateVisit(transaction, await PrivacyMask.load(store, user), asked))
    return close(transaction, user, visitId, 'expired');
  const track = await trackForUpdate(transaction, user.id);
  const visit: VisitRecord = { ...asked, status: 'checked-in', number: ++track.lastNumber, confirmedAt };
  await store.put(visits, user.id, visitId, visit);
  await planDeliveries(transaction, user, visit, 'arrival');
}

/** A venue by its id, as a guess gives it, or one that the user has typed in. */
export type VenueChoice = { id: string } | { name: string; category?: string };

export interface Answer {
  yes: boolean;
  /** For a question about a stay, in place of the venue that it names. */
  venue?: VenueChoice;
  note?: string;
}

/** A yes makes the visit a check-in, with the next number. The same answer twice is harmless. */
export async function answerQuestion(
  platform: Platform,
  userId: string,
  visitId: string,
  { yes }: Answer,
): Promise<VisitRecord> {
  const user = await requireUser(platform.store, userId);
  await inTransaction(platform, (transaction) =>
    yes ? confirm(transaction, user, visitId) : close(transaction, user, visitId, 'declined'),
  );
  const visit = await requireVisit(platform.store, userId, visitId);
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
