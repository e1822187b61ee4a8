import { touches } from '../time/ranges.ts';
import type { TimeRange } from '../time/time.ts';
import { conclude, type DecisionContext } from './conclude.ts';
import { isVisitTo, newestTime, type OpenVisit, type Tracking, trackOf, type VisitEnded } from './state.ts';
import { endVisit, type Step } from './visits.ts';

/** The late fixes show that the person carried another device, so the rerun's position replaces the live one. */
function switchDevice(live: Step, rerun: Tracking): void {
  const { tracking } = live;
  const { followed, movedAt, handover, spot, stop, coarseStop, resumedAt } = rerun;
  Object.assign(tracking, { followed, movedAt, handover, spot, stop, coarseStop, resumedAt });
  for (const track of tracking.devices) {
    const { last, parked, suspect } = trackOf(rerun, track.id) ?? track;
    Object.assign(track, { last, parked, suspect });
  }
}

/** Takes the rerun's current position if the late fixes affect it, as when they show how fast the person arrived. */
function adoptPosition(live: Tracking, rerun: Tracking, late: TimeRange): void {
  const [track, rerunTrack] = [trackOf(live, live.followed), trackOf(rerun, live.followed)];
  if (!track || !rerunTrack?.last) return;
  const newerByMs = rerunTrack.last.time - (track.last?.time ?? 0);
  if (newerByMs < 0 || (newerByMs === 0 && (live.spot?.from ?? 0) < late.from)) return;
  Object.assign(track, { last: rerunTrack.last, suspect: rerunTrack.suspect, pace: rerunTrack.pace });
  live.spot = rerun.spot;
  live.resumedAt = rerun.resumedAt;
  const [own, found] = [live.stop, rerun.stop];
  if (!found || found.to < late.from) return;
  // The rerun may have started in the middle of the stop.
  if (!own) live.stop = found;
  else if (own.to >= found.from) live.stop = { ...found, from: Math.min(own.from, found.from) };
}

/** The first departure that the rerun found from a live visit's place, after that visit began. */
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

/** Splits an open visit if the late fixes show that the person left and came back while the phone seemed silent. */
export function endInterrupted(context: DecisionContext, rerun: Step, late: TimeRange): void {
  const { state, rules } = context;
  if (rerun.tracking.followed !== state.followed) return;
  const live: Step = { tracking: state, rules, events: [] };
  for (const visit of state.visits.filter(({ dwell, movedTo }) => !dwell && !movedTo)) {
    const left = departureFrom(rerun, visit, ({ away }) => away !== undefined && touches(late, away.since));
    if (!left || left.visit.seenAt < visit.arrivedAt || left.goneBy >= visit.seenAt) continue;
    Object.assign(visit, { seenAt: left.visit.seenAt, away: left.visit.away });
    endVisit(live, visit, left.knownAt);
  }
  conclude(context, live.events);
}

/** Adopts the rerun's open visits where they add to the live ones. A live visit that has met its dwell always stays. */
function mergeOpenVisits(tracking: Tracking, rerun: Step, isCurrent: boolean): void {
  for (const found of rerun.tracking.visits) {
    const open = tracking.visits.find((visit) => isVisitTo(visit, found.placeId));
    const isStillThere = !(found.dwell || found.away) || found.seenAt >= (open?.seenAt ?? 0);
    const improves = open?.dwell && found.arrivedAt <= open.arrivedAt && isStillThere;
    if (open ? improves : isCurrent || (found.away && !found.dwell)) {
      found.openedAt = open?.openedAt ?? found.openedAt;
      tracking.visits = [...tracking.visits.filter((visit) => visit !== open), found];
    } else {
      endVisit(rerun, found, newestTime(tracking));
    }
  }
}

/** Brings the live state in line with a rerun of late fixes that has reached the newest fix. */
export function mergeRerun(context: DecisionContext, rerun: Step, late: TimeRange): void {
  const { state, rules } = context;
  const live: Step = { tracking: state, rules, events: [] };
  const { followed, handover } = rerun.tracking;
  const caughtUp = trackOf(rerun.tracking, followed)?.time === trackOf(state, followed)?.time;
  const switched = caughtUp && followed !== state.followed && (handover?.time ?? -Infinity) >= late.from;
  if (switched) switchDevice(live, rerun.tracking);
  const followsSameDevice = caughtUp && followed === state.followed;
  if (followsSameDevice) adoptPosition(state, rerun.tracking, late);
  if (switched) endLeftBehind(live, rerun);
  mergeOpenVisits(state, rerun, switched || followsSameDevice);
  conclude(context, live.events);
}
