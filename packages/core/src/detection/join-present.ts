import { touches } from '../time/ranges.ts';
import type { TimeRange } from '../time/time.ts';
import { conclude, type Verdicts } from './conclude.ts';
import { isVisitTo, newestTime, type OpenVisit, type Tracking, trackOf, type VisitEnded } from './state.ts';
import { endVisit, type Step } from './visits.ts';

/** The late fixes show that the person had another device with them, so the present is as the rerun has it. */
function switchDevice(live: Step, rerun: Tracking): void {
  const { tracking } = live;
  const { followed, movedAt, handover, spot, stop, coarseStop } = rerun;
  Object.assign(tracking, { followed, movedAt, handover, spot, stop, coarseStop });
  for (const track of tracking.devices) {
    const { last, parked, suspect } = trackOf(rerun, track.id) ?? track;
    Object.assign(track, { last, parked, suspect });
  }
}

/** Adopts the rerun's present position where the late fixes bear on it, as on how fast the person came in. */
function adoptPosition(live: Tracking, rerun: Tracking, late: TimeRange): void {
  const [track, retracked] = [trackOf(live, live.followed), trackOf(rerun, live.followed)];
  if (!track || !retracked?.last) return;
  const newerByMs = retracked.last.time - (track.last?.time ?? 0);
  if (newerByMs < 0 || (newerByMs === 0 && (live.spot?.from ?? 0) < late.from)) return;
  Object.assign(track, { last: retracked.last, suspect: retracked.suspect, pace: retracked.pace });
  live.spot = rerun.spot;
  if (rerun.stop && rerun.stop.from >= late.from) live.stop ??= rerun.stop;
}

/** The rerun's first departure from the place of a live visit, since that began. */
function departureFrom(
  { events }: Step,
  { placeId, arrivedAt }: OpenVisit,
  matches: (found: OpenVisit) => boolean = () => true,
): VisitEnded | undefined {
  return events
    .filter((event) => event.kind === 'left')
    .find(({ visit, goneBy }) => !visit.dwell && visit.placeId === placeId && goneBy >= arrivedAt && matches(visit));
}

/** Ends the visits that only the device left behind was holding open. */
function endLeftBehind(live: Step, rerun: Step): void {
  const { tracking } = live;
  const now = newestTime(tracking);
  for (const visit of tracking.visits) {
    const left = departureFrom(rerun, visit);
    if (left) Object.assign(visit, { seenAt: left.visit.seenAt, away: left.visit.away });
    if (left || !rerun.tracking.visits.some(({ placeId }) => isVisitTo(visit, placeId))) endVisit(live, visit, now);
  }
}

/**
 * A visit runs on through a phone's silence, from one fix at its place to the next. Where the late fixes show that the
 * person left in between, it ends there, and their return is a new visit.
 */
export function endInterrupted(verdicts: Verdicts, rerun: Step, late: TimeRange): void {
  const { state, rules } = verdicts;
  if (rerun.tracking.followed !== state.followed) return;
  const live: Step = { tracking: state, rules, events: [] };
  for (const visit of state.visits.filter(({ dwell, movedTo }) => !dwell && !movedTo)) {
    const left = departureFrom(rerun, visit, ({ away }) => away !== undefined && touches(late, away.since));
    if (!left || left.visit.seenAt < visit.arrivedAt || left.goneBy >= visit.seenAt) continue;
    Object.assign(visit, { seenAt: left.visit.seenAt, away: left.visit.away });
    endVisit(live, visit, left.knownAt);
  }
  conclude(verdicts, live.events);
}

/** Takes over the rerun's open visits where they know more. A visit that has met its dwell is never taken back. */
function mergeOpenVisits(tracking: Tracking, rerun: Step, isCurrent: boolean): void {
  for (const found of rerun.tracking.visits) {
    const open = tracking.visits.find((visit) => isVisitTo(visit, found.placeId));
    const runsOn = !(found.dwell || found.away) || found.seenAt >= (open?.seenAt ?? 0);
    const improves = open?.dwell && found.arrivedAt <= open.arrivedAt && runsOn;
    if (open ? improves : isCurrent || (found.away && !found.dwell)) {
      found.openedAt = open?.openedAt ?? found.openedAt;
      tracking.visits = [...tracking.visits.filter((visit) => visit !== open), found];
    } else {
      endVisit(rerun, found, newestTime(tracking));
    }
  }
}

/** Brings the live state in line with a rerun of late fixes that has reached the newest fix. */
export function joinPresent(verdicts: Verdicts, rerun: Step, late: TimeRange): void {
  const { state, rules } = verdicts;
  const live: Step = { tracking: state, rules, events: [] };
  const { followed, handover } = rerun.tracking;
  const caughtUp = trackOf(rerun.tracking, followed)?.time === trackOf(state, followed)?.time;
  const switched = caughtUp && followed !== state.followed && (handover?.time ?? -Infinity) >= late.from;
  if (switched) switchDevice(live, rerun.tracking);
  const isInStep = caughtUp && followed === state.followed;
  if (isInStep) adoptPosition(state, rerun.tracking, late);
  if (switched) endLeftBehind(live, rerun);
  mergeOpenVisits(state, rerun, switched || isInStep);
  conclude(verdicts, live.events);
}
