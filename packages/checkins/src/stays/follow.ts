import { currentPause, type User } from '@sojourn/accounts';
import {
  LONGEST_SILENCE_MS,
  openSilenceAt,
  openStays,
  REPORTED_WITHIN_MS,
  type Rules,
  trackOf,
} from '@sojourn/core/detection';
import type { Position } from '@sojourn/core/geo';
import { MINUTE } from '@sojourn/core/time';
import { changeVisit, getVisit, isVisitOfStay, type VisitRecord } from '@sojourn/journal';
import { loadRules } from '@sojourn/places';
import { type InTransaction, inTransaction, type Platform } from '@sojourn/platform';
import { getTrack, newTrack, type Track } from '@sojourn/tracking';
import { setOpenSilence } from '../open-silence.ts';
import { isVisitingGround } from './at-places.ts';
import { isSameGround, placesOnGround } from './same-stay.ts';
import { type StayTask, stayTasks } from './tables.ts';
import { endVisit, fitVisits, reported } from './times.ts';

const CHECK_EVERY_MS = MINUTE;
/** A stay that seems to be over goes on if the fixes that left it were outliers. The next ones tell within this. */
const SETTLED_AFTER_MS = 10 * MINUTE;

/**
 * The processor ends a visit when its stay is decided. A stay can also just vanish: in a silence, a pause, an erasure
 * or a new place. So maintenance looks at each open visit until it has ended.
 */
export function followVisit({ store, clock }: InTransaction, userId: string, visit: VisitRecord): Promise<void> {
  const { id, origin, dwellEndedAt } = visit;
  const seenAt = origin === 'manual' ? null : dwellEndedAt;
  return store.put(stayTasks, userId, id, { id, kind: 'follow', seenAt, dueAt: clock.now() + CHECK_EVERY_MS });
}

/** Whether the person is still in a place that was drawn over the stay, or had yet to check in. Its departure then ends the visit. */
function isInNewPlace({ state }: Track, rules: Rules, spot: Position): boolean {
  const last = trackOf(state, state.followed)?.last;
  if (isVisitingGround(state, rules, spot)) return true;
  return placesOnGround(rules, spot).some((place) => last && isSameGround(place, last));
}

/** Ends the visit if its stay is over. Otherwise gives the task as it stands now. */
async function check(
  transaction: InTransaction,
  user: User,
  visit: VisitRecord,
  task: StayTask,
  { track, rules }: { track: Track; rules: Rules },
): Promise<StayTask | undefined> {
  const now = transaction.clock.now();
  const heardAt = trackOf(track.state, track.state.followed)?.time ?? -Infinity;
  const seen = { ...task, seenAt: Math.max(heardAt, visit.dwellEndedAt) };
  if (task.seenAt !== null)
    await setOpenSilence(transaction.store, user.id, visit.id, openSilenceAt(track.state, rules, now));
  const { underWay, ended } = openStays(track.state, rules, now);
  if (underWay && isVisitOfStay(visit, underWay)) {
    await fitVisits(transaction, user, underWay, { isUnderWay: true });
    return seen;
  }
  const isPaused = currentPause(user, now)?.record === false;
  const isHeard = !isPaused && now - heardAt <= LONGEST_SILENCE_MS;
  if (isHeard && isInNewPlace(track, rules, visit.spot ?? visit.place)) {
    await changeVisit(transaction.store, user.id, visit.id, (current) => reported(current, Infinity));
    return seen;
  }
  const over = ended.find((stay) => isVisitOfStay(visit, stay));
  if (over) {
    if (!isPaused && now - over.to < SETTLED_AFTER_MS) return task;
    await fitVisits(transaction, user, over, { uncertain: true });
  } else if (task.seenAt === null) {
    // With no phone, a check-in by hand has no end.
    if (now - visit.arrivedAt < 2 * REPORTED_WITHIN_MS) return task;
  } else {
    const offRecord = [...(track.state.erased ?? []), ...rules.unrecorded].filter(({ to }) => to > visit.arrivedAt);
    const leftAt = offRecord.reduce((earliest, { from }) => Math.min(earliest, from), task.seenAt);
    await endVisit(transaction, user, visit, leftAt, true);
  }
  return undefined;
}

export function settleFollow(platform: Platform, user: User, task: StayTask): Promise<void> {
  return inTransaction(platform, async (transaction) => {
    const { store, clock } = transaction;
    // Read before the track, so that this starts over if the processor ends the visit in between.
    const visit = await getVisit(store, user.id, task.id);
    let next: StayTask | undefined;
    if (visit?.leftAt === null) {
      const [track = newTrack(0), rules] = await Promise.all([
        getTrack(platform.store, user.id),
        loadRules(store, user),
      ]);
      next = await check(transaction, user, visit, task, { track, rules });
    }
    if (next) await store.put(stayTasks, user.id, task.id, { ...next, dueAt: clock.now() + CHECK_EVERY_MS });
    else await store.remove(stayTasks, user.id, task.id);
  });
}
