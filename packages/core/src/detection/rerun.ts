import { touches } from '../time/ranges.ts';
import type { TimeRange } from '../time/time.ts';
import { conclude, type DecisionContext } from './conclude.ts';
import { correctDepartures } from './correct-departures.ts';
import { isOffRecord } from './intake.ts';
import { afterRerun, type History, LEAD_IN_MS, LEAD_OUT_MS, type RecordedVisit, rerunRange } from './late.ts';
import { endInterrupted, mergeRerun } from './merge-rerun.ts';
import { interruptTracking, observe } from './observe.ts';
import { knownVisits, overlapsAny, STATE_MEMORY_MS } from './past-visits.ts';
import { masked } from './privacy.ts';
import { clearStays, concludeRerunStays, openSince } from './rerun-stays.ts';
import type { Rules } from './rules.ts';
import { isVisitAtTime } from './same-visit.ts';
import { applySilence, endVisitsToRemovedPlaces } from './silence.ts';
import {
  type DwellMet,
  draftOf,
  type LateFixes,
  newestTime,
  type OpenVisit,
  type PastVisit,
  type RerunProgress,
  type TrackEvent,
  type TrackState,
  trackOf,
} from './state.ts';
import { endVisit, type Step } from './visits.ts';

/** The stored visits as past ones. For one that the state also remembers, only the state's copy starts a cooldown. */
function storedVisits(state: TrackState, recorded: RecordedVisit[]): PastVisit[] {
  const remembered = new Set(knownVisits(state).map(([placeId, arrivedAt]) => `${placeId} ${arrivedAt}`));
  return recorded.flatMap(({ placeId, from, seenAt, to, cools = false }): PastVisit[] =>
    placeId === null ? [] : [[placeId, from, seenAt ?? to, to, cools && !remembered.has(`${placeId} ${from}`)]],
  );
}

/**
 * The device that was followed at `time`. The state remembers only the last handover, so further back it is the device
 * of the nearest stored visit.
 */
function followedAt(state: TrackState, recorded: RecordedVisit[], time: number): string | undefined {
  const { handover } = state;
  if (!handover || handover.time <= time) return state.followed;
  if (handover.time - time <= STATE_MEMORY_MS + LEAD_IN_MS) return handover.device;
  const nearestFirst = recorded.toSorted((a, b) => Math.abs(a.from - time) - Math.abs(b.from - time));
  return nearestFirst.find(({ device }) => device)?.device ?? handover.device;
}

/** Starts a rerun with the known visits of that moment already open, so that they yield no second `dwelt` event. */
function startAt(rules: Rules, time: number, known: PastVisit[], followed: string | undefined): Step {
  const visits = new Map<string, OpenVisit>();
  for (const [placeId, arrivedAt, , goneBy] of known) {
    if (arrivedAt < time && goneBy > time)
      visits.set(placeId, { placeId, openedAt: arrivedAt, arrivedAt, seenAt: time });
  }
  return { tracking: { devices: [], followed, visits: [...visits.values()] }, rules, events: [] };
}

function resume(rules: Rules, progress: RerunProgress): Step {
  const tracking = draftOf({ ...progress.tracking, past: [] });
  const events = tracking.visits.flatMap((visit) =>
    progress.dwelt.filter((event) => event.visit.placeId === visit.placeId).map((event) => ({ ...event, visit })),
  );
  return { tracking, rules, events };
}

/** Gives the time from which the rerun knows where the person was. */
function observeHistory(state: TrackState, step: Step, range: TimeRange, { fixes }: History): number {
  let locatedAt = openSince(step.tracking);
  endVisitsToRemovedPlaces(step);
  const inOrder = fixes
    .filter(({ time }) => touches(range, time) && !isOffRecord(state, step.rules, time))
    .sort((a, b) => a.time - b.time || a.device.localeCompare(b.device) || a.received - b.received);
  for (const fix of inOrder) {
    const track = trackOf(step.tracking, fix.device);
    if (track?.time !== fix.time) observe(step, masked(step.rules, fix, track?.hidden === true));
    locatedAt = Math.min(locatedAt, openSince(step.tracking));
  }
  return locatedAt;
}

/** Makes a checkpoint. The dwells of open visits move from the events into it, to be decided when the rerun resumes. */
function suspend(step: Step, until: number, endsAt: number): RerunProgress {
  const isPending = (event: TrackEvent): event is DwellMet =>
    event.kind === 'dwelt' && step.tracking.visits.includes(event.visit);
  const dwelt = step.events.filter(isPending);
  step.events = step.events.filter((event) => !isPending(event));
  return { until, endsAt, tracking: step.tracking, dwelt };
}

/**
 * Whether the rerun must continue past `time`: a visit that it found was seen within the last day, and may join a known
 * one.
 */
function mustContinue({ tracking, events }: Step, late: TimeRange, time: number): boolean {
  const isOpen = (visit: OpenVisit): boolean => tracking.visits.includes(visit) && visit.seenAt >= time - LEAD_OUT_MS;
  return events.some(
    (event) => event.kind === 'dwelt' && event.visit.arrivedAt < late.to + LEAD_IN_MS && isOpen(event.visit),
  );
}

/** For a rerun that stops short of the present: whatever is still open ends where the person was last seen. */
function finishInPast(step: Step, time: number): void {
  applySilence(step, time);
  interruptTracking(step);
  for (const visit of step.tracking.visits) endVisit(step, visit, visit.seenAt);
}

function spanOf({ arrivedAt, seenAt, away }: OpenVisit): TimeRange {
  return { from: arrivedAt, to: Math.max(seenAt, away?.leftAt ?? seenAt) };
}

/**
 * The events of the visits and stops that the late fixes revealed, except those that the user erased, deleted or moved.
 */
function newEventsIn(
  events: TrackEvent[],
  state: TrackState,
  late: TimeRange,
  known: PastVisit[],
  history: History,
): TrackEvent[] {
  const dwellKnownAt = new Map(
    events.flatMap((event) => (event.kind === 'dwelt' ? [[event.visit, event.knownAt]] : [])),
  );
  const spans = [...dwellKnownAt.keys()].map(spanOf);
  const wasRemovedByUser = (span: TimeRange): boolean =>
    state.erased?.some((range) => touches(range, span.from, span.to)) ||
    history.visits.some((recorded) => recorded.placeId === null && isVisitAtTime(span, recorded, spans));
  // A dwell met before the late fixes was decided at the time. The rerun may have started in the middle of that visit,
  // and would mistake it for a later arrival that passes the cooldown or the place's hours.
  const isUndecided = (visit: OpenVisit): boolean =>
    dwellKnownAt.has(visit) && (state.visits.includes(visit) || (dwellKnownAt.get(visit) ?? 0) >= late.from);
  const isNew = (visit: OpenVisit): boolean =>
    isUndecided(visit) &&
    (visit.away?.since ?? Infinity) >= late.from &&
    (visit.arrivedAt < late.to + LEAD_IN_MS || state.visits.includes(visit)) &&
    !overlapsAny(known, visit.placeId, visit.arrivedAt, visit.seenAt) &&
    !wasRemovedByUser(spanOf(visit));
  return events.filter((event) =>
    event.kind === 'stopped' ? touches(late, event.stop.from) && !wasRemovedByUser(event.stop) : isNew(event.visit),
  );
}

/** Runs the same tracking over history that now holds the late fixes, and adds the visits that were not known. */
export function rerunLate(context: DecisionContext, late: LateFixes, history: History): void {
  const { state, rules } = context;
  const { from, to } = rerunRange(state, late);
  const stored = storedVisits(state, history.visits);
  const rerun = late.progress
    ? resume(rules, late.progress)
    : startAt(rules, from, [...stored, ...knownVisits(state)], followedAt(state, history.visits, from));
  const until = Math.min(to, history.until);
  const locatedAt = observeHistory(state, rerun, { from, to: until }, history);

  const isInPast = to <= newestTime(state);
  if (!isInPast) endInterrupted(context, rerun, late);
  const revised = clearStays(context, rerun, late, locatedAt);
  const openBefore = state.visits;
  const endsAt = until === to && isInPast && mustContinue(rerun, late, to) ? to + LEAD_OUT_MS : to;
  if (until < endsAt) {
    state.late = { ...late, progress: suspend(rerun, until, endsAt) };
  } else {
    state.late = afterRerun(late);
    if (isInPast) finishInPast(rerun, to);
    else mergeRerun(context, rerun, late);
  }

  const stillOpen = state.visits.filter((visit) => openBefore.includes(visit));
  const known = [...stored, ...knownVisits({ ...state, visits: stillOpen })];
  correctDepartures(context, rerun.events, late, known, history.visits);
  conclude({ ...context, rerun: { visits: stored } }, newEventsIn(rerun.events, state, late, known, history));
  concludeRerunStays(context, rerun, revised, stored);
}
