import { ConflictError, NotFoundError } from '@sojourn/runtime/errors';
import type { Store } from '@sojourn/store/store';
import type { Platform } from '../platform.ts';
import { amendTrack } from '../tracking/amend.ts';
import { addToOutbox } from '../tracking/track.ts';
import { getUser } from '../users/users.ts';
import { type VisitRecord, visits } from './tables.ts';
import { changeVisit, requireVisit } from './visits.ts';

const EXPIRED_AT_ONCE = 500;

export function isOpenQuestion({ status, askUntil = 0 }: VisitRecord, now: number): boolean {
  return status === 'asking' && askUntil > now;
}

function close(visit: VisitRecord, status: 'declined' | 'expired'): VisitRecord | undefined {
  return visit.status === 'asking' ? { ...visit, status } : undefined;
}

async function confirm(platform: Platform, userId: string, visitId: string): Promise<void> {
  const user = await getUser(platform.store, userId);
  if (!user) throw new NotFoundError('user');
  await amendTrack(platform, user, async (track) => {
    // Read after the track: an earlier yes is then either still in the outbox or already in the visit.
    const visit = await requireVisit(platform.store, userId, visitId);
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
  if (yes) await confirm(platform, userId, visitId);
  else await changeVisit(platform.store, userId, visitId, (visit) => close(visit, 'declined'));
  const visit = await requireVisit(platform.store, userId, visitId);
  if (yes === (visit.status === 'checked-in')) return visit;
  if (visit.status === 'checked-in') throw new ConflictError('This is already a check-in. Delete it to take it back.');
  const reason = visit.status === 'declined' ? 'was already answered with no' : 'has expired';
  throw new ConflictError(`This question ${reason}. You can still check in by hand.`);
}

/** Closes a batch of unanswered questions, and says whether more are waiting. */
export async function expireQuestions(store: Store, now: number): Promise<boolean> {
  const due = await store.due(visits, { upTo: now, limit: EXPIRED_AT_ONCE });
  await Promise.all(due.map(({ owner, id }) => changeVisit(store, owner, id, (visit) => close(visit, 'expired'))));
  return due.length === EXPIRED_AT_ONCE;
}
