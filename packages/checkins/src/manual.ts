import type { User } from '@sojourn/accounts/users/tables';
import { manualCheckin } from '@sojourn/core/detection/edits';
import { pauseDuring } from '@sojourn/core/detection/rules';
import type { Place } from '@sojourn/core/geo/place';
import { MINUTE } from '@sojourn/core/time/time';
import { isStanding, type StoredVisit, type VisitRecord, visits } from '@sojourn/journal/tables';
import { newVisitRecord, requireVisit, timeOfVisit } from '@sojourn/journal/visits';
import type { Platform } from '@sojourn/operations/open';
import { loadRules } from '@sojourn/places/places';
import { ConflictError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store/store';
import { amendTrack } from '@sojourn/tracking/amend';
import { editState } from '@sojourn/tracking/edits';
import type { Track } from '@sojourn/tracking/tables';
import { addVisit } from './absorb.ts';
import { refuseBackwardVisit, refusePrivatePlace } from './corrections.ts';
import { answerQuestion, isOpenQuestion } from './questions.ts';

/** Two arrivals at one place this close are one, such as a button pressed twice. */
const SAME_ARRIVAL_MS = 15 * MINUTE;
const VISITS_LOOKED_AT = 50;

function covers(visit: VisitRecord, placeId: string, at: number, now: number): boolean {
  const counts = visit.number !== null || isOpenQuestion(visit, now);
  return (
    counts && visit.place.id === placeId && visit.arrivedAt - SAME_ARRIVAL_MS <= at && at <= timeOfVisit(visit, now).to
  );
}

async function visitsUpTo(store: Store, userId: string, track: Track, at: number): Promise<StoredVisit[]> {
  const query = { order: 'arrival', to: at + SAME_ARRIVAL_MS, descending: true, limit: VISITS_LOOKED_AT };
  const stored = (await store.list(visits, userId, query)).map(({ value }) => value);
  return [
    ...stored,
    ...(track.outbox?.entries ?? []).flatMap((entry) => (entry.kind === 'visit' ? [entry.visit] : [])),
  ];
}

/** Refuses to double a check-in. Where the place is asking about this very visit, it counts as the yes. */
export async function checkInByHand(
  platform: Platform,
  user: User,
  place: Place,
  when: { arrivedAt?: number; leftAt?: number },
): Promise<VisitRecord> {
  const { store } = platform;
  const now = Date.now();
  const { arrivedAt = now, leftAt = null } = when;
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

  const existing = await amendTrack(platform, user, async (track) => {
    const earlier = (await visitsUpTo(store, user.id, track, arrivedAt)).filter(isStanding);
    const same = earlier.find((visit) => covers(visit, place.id, arrivedAt, Math.max(now, arrivedAt)));
    if (same) return same;
    editState(track, rules, manualCheckin(decided.id, { placeId: place.id, arrivedAt, leftAt }));
    addVisit(track, { ...record, origin: 'manual', device: null, leftAt }, now);
    return undefined;
  });
  if (!existing) return requireVisit(store, user.id, record.id);
  if (existing.status === 'asking') return answerQuestion(platform, user.id, existing.id, true);
  throw new ConflictError(`You are already checked in there at that time, as number ${existing.number}.`);
}
