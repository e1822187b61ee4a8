import { conclude, type Verdicts } from './conclude.ts';
import type { KeptFix } from './decision.ts';
import { isOffRecord } from './intake.ts';
import { knownVisits, overlapsAny } from './memory.ts';
import { observe } from './observe.ts';
import { masked } from './privacy.ts';
import { dropOrphans } from './silence.ts';
import { newestTime, type OpenVisit, type TrackEvent, type Tracking, type TrackState, trackOf } from './state.ts';
import { HOUR, MINUTE, SECOND, type TimeRange } from './time.ts';
import { endVisit, type Step } from './visits.ts';

/** A backlog is over once no late fix has come for this long, so one rerun serves all of it. */
const QUIET_MS = 30 * SECOND;
/** An endless trickle of late fixes still gets its reruns. */
const LONGEST_DEBOUNCE_MS = 10 * MINUTE;
/** Enough to learn the device's pace and approach, and to hold any usual dwell. */
export const LEAD_IN_MS = 2 * HOUR;

export function markLate(state: TrackState, { time, received }: KeptFix): void {
  const { from = time, to = time + 1, since = received } = state.late ?? {};
  const wakeAt = Math.min(received + QUIET_MS, since + LONGEST_DEBOUNCE_MS);
  state.late = { from: Math.min(from, time), to: Math.max(to, time + 1), since, wakeAt };
}

/** The rerun goes on to the present, as only that shows which known visit a late one runs into. */
export function rerunRange(state: TrackState, late: TimeRange): TimeRange {
  return { from: late.from - LEAD_IN_MS, to: Math.max(late.to, newestTime(state) + 1) };
}

/** Tracks the history afresh, starting inside whichever known visits were under way. Those yield no `dwelt` event. */
function retrack({ state, rules }: Verdicts, range: TimeRange, history: KeptFix[]): Step {
  const visits = knownVisits(state)
    .filter(([, arrivedAt, , goneBy]) => arrivedAt < range.from && goneBy > range.from)
    .map(([placeId, arrivedAt]) => ({ placeId, openedAt: arrivedAt, arrivedAt, seenAt: range.from }));
  const followed = state.handover && state.handover.time > range.from ? state.handover.device : state.followed;
  const step: Step = { tracking: { devices: [], followed, visits }, rules, events: [] };
  dropOrphans(step);
  const fixes = history
    .filter(({ time }) => time >= range.from && time < range.to && !isOffRecord(state, rules, time))
    .sort((a, b) => a.time - b.time || a.device.localeCompare(b.device) || a.received - b.received);
  for (const fix of fixes) {
    const track = trackOf(step.tracking, fix.device);
    if (track?.time !== fix.time) observe(step, masked(rules, fix, track?.hidden === true));
  }
  return step;
}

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
function adoptPosition(live: Tracking, rerun: Tracking, late: TimeRange): boolean {
  const [track, retracked] = [trackOf(live, live.followed), trackOf(rerun, live.followed)];
  if (!track || !retracked?.last) return false;
  const newerByMs = retracked.last.time - (track.last?.time ?? 0);
  if (newerByMs < 0 || (newerByMs === 0 && (live.spot?.from ?? 0) < late.from)) return false;
  Object.assign(track, { last: retracked.last, suspect: retracked.suspect, pace: retracked.pace });
  live.spot = rerun.spot;
  if (rerun.stop && rerun.stop.from >= late.from) live.stop ??= rerun.stop;
  return true;
}

/** Ends the visits that only the device left behind was holding open. */
function endLeftBehind(live: Step, rerun: Step): void {
  const { tracking } = live;
  const now = newestTime(tracking);
  for (const visit of tracking.visits) {
    const left = rerun.events.find(
      (event) =>
        event.kind === 'left' &&
        !event.visit.dwell &&
        event.visit.placeId === visit.placeId &&
        event.goneBy >= visit.arrivedAt,
    );
    if (left?.kind === 'left') Object.assign(visit, { seenAt: left.visit.seenAt, away: left.visit.away });
    if (left || !rerun.tracking.visits.some(({ placeId }) => placeId === visit.placeId)) endVisit(live, visit, now);
  }
}

/** Takes over the rerun's open visits where they know more. A visit that has met its dwell is never taken back. */
function mergeOpenVisits(tracking: Tracking, rerun: Step, adopted: boolean): void {
  for (const found of rerun.tracking.visits) {
    const open = tracking.visits.find(({ placeId }) => placeId === found.placeId);
    const runsOn = !(found.dwell || found.away) || found.seenAt >= (open?.seenAt ?? 0);
    const improves = open?.dwell && found.arrivedAt <= open.arrivedAt && runsOn;
    if (open ? improves : adopted || (found.away && !found.dwell)) {
      found.openedAt = open?.openedAt ?? found.openedAt;
      tracking.visits = [...tracking.visits.filter((visit) => visit !== open), found];
    } else {
      endVisit(rerun, found, newestTime(tracking));
    }
  }
}

/** Runs the same tracking over history that now holds the late fixes, and adds the visits that were not known. */
export function rerunLate(verdicts: Verdicts, late: TimeRange, history: KeptFix[]): void {
  const { state, rules } = verdicts;
  const rerun = retrack(verdicts, rerunRange(state, late), history);
  const live: Step = { tracking: state, rules, events: [] };
  const { followed, handover } = rerun.tracking;
  const caughtUp = trackOf(rerun.tracking, followed)?.time === trackOf(state, followed)?.time;
  const switched = caughtUp && followed !== state.followed && (handover?.time ?? -Infinity) >= late.from;
  if (switched) switchDevice(live, rerun.tracking);
  const adopted = switched || (caughtUp && followed === state.followed && adoptPosition(state, rerun.tracking, late));
  const before = state.visits;
  if (switched) endLeftBehind(live, rerun);
  mergeOpenVisits(state, rerun, adopted);
  conclude(verdicts, live.events);

  const known = knownVisits({ ...state, visits: state.visits.filter((visit) => before.includes(visit)) });
  const dwelt = new Set(rerun.events.flatMap((event) => (event.kind === 'dwelt' ? [event.visit] : [])));
  const isNew = (visit: OpenVisit): boolean =>
    dwelt.has(visit) &&
    (visit.away?.since ?? Infinity) >= late.from &&
    visit.arrivedAt > (state.settledUntil ?? -Infinity) &&
    !overlapsAny(known, visit.placeId, visit.arrivedAt, visit.seenAt) &&
    !state.erased?.some(({ from, to }) => from <= visit.seenAt && to > visit.arrivedAt);
  const isNews = (event: TrackEvent): boolean =>
    event.kind === 'stopped' ? event.stop.from >= late.from && event.stop.from < late.to : isNew(event.visit);
  conclude({ ...verdicts, rerun: true }, rerun.events.filter(isNews));
}
