import type { User } from '@sojourn/accounts/users/tables';
import { getUser, requireUser } from '@sojourn/accounts/users/users';
import { isStanding, type VisitRecord, visits } from '@sojourn/journal/tables';
import { changeVisit, requireVisit } from '@sojourn/journal/visits';
import type { Platform } from '@sojourn/operations/open';
import { ConflictError } from '@sojourn/runtime/errors';
import { amendTrack } from '@sojourn/tracking/amend';
import { isPrivateVisit } from '@sojourn/tracking/history/visible';
import { PrivacyMask } from '@sojourn/tracking/privacy-mask';
import { addToOutbox } from './absorb.ts';
import { reviseCheckin } from './revision.ts';

const EXPIRED_AT_ONCE = 500;

export function isOpenQuestion({ status, askUntil = 0 }: VisitRecord, now: number): boolean {
  return status === 'asking' && askUntil > now;
}

/** A question that ends without a yes is no check-in, so its cooldown ends with it. */
async function close(platform: Platform, user: User, visitId: string, status: 'declined' | 'expired'): Promise<void> {
  const visit = await changeVisit(platform.store, user.id, visitId, (found) =>
    found.status === 'asking' ? { ...found, status } : undefined,
  );
  if (visit?.status === status) await reviseCheckin(platform, user, visit);
}

/** Closes the open questions about stays that now lie in a private place, and gives their ids. */
export async function closePrivateQuestions(platform: Platform, userId: string): Promise<string[]> {
  const { store } = platform;
  const closed: string[] = [];
  for await (const rows of store.pages(visits, userId, { order: 'question' })) {
    const mask = await PrivacyMask.load(store, await requireUser(store, userId));
    for (const visit of rows.map(({ value }) => value).filter(isStanding)) {
      if (!(await isPrivateVisit(store, mask, visit))) continue;
      await close(platform, mask.user, visit.id, 'expired');
      closed.push(visit.id);
    }
  }
  return closed;
}

async function confirm(platform: Platform, user: User, visitId: string): Promise<void> {
  // The processor may have asked at the very moment that the place became private.
  if ((await closePrivateQuestions(platform, user.id)).includes(visitId)) {
    throw new ConflictError('This stay lies in a private place, which has no check-ins.');
  }
  await amendTrack(platform, user, async (track) => {
    // Read after the track: an earlier yes is then either still in the outbox or already in the visit.
    const visit = await requireVisit(platform.store, user.id, visitId);
    const pending = track.outbox?.entries.some((entry) => entry.kind === 'confirmation' && entry.visitId === visitId);
    const at = Date.now();
    if (pending || !isOpenQuestion(visit, at)) return;
    addToOutbox(track, { kind: 'confirmation', visitId, number: ++track.lastNumber, at }, at);
  });
}

/** A yes makes the visit a check-in, with the next number. The same answer twice is harmless. */
export async function answerQuestion(
  platform: Platform,
  userId: string,
  visitId: string,
  yes: boolean,
): Promise<VisitRecord> {
  const user = await requireUser(platform.store, userId);
  await (yes ? confirm(platform, user, visitId) : close(platform, user, visitId, 'declined'));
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
    await (user ? close(platform, user, id, 'expired') : store.remove(visits, owner, id));
  }
  return due.length === EXPIRED_AT_ONCE;
}
