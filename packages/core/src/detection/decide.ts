import { MINUTE } from '../time/time.ts';
import { conclude, type DecisionContext, LATE_AFTER_MS } from './conclude.ts';
import type { Decision, KeptFix } from './decision.ts';
import { addDevice, hasMoved } from './devices.ts';
import {
  classifyFix,
  type FixClass,
  holdFuture,
  interruptsTracking,
  isSetAside,
  isTooLate,
  releaseFuture,
} from './intake.ts';
import { type History, markLate, type RerunRange, rerunRange } from './late.ts';
import { recordReport } from './motion.ts';
import { interruptTracking, observe } from './observe.ts';
import { isCoarseFixAtRest, masked } from './privacy.ts';
import { supersedes } from './repeats.ts';
import { rerunLate } from './rerun.ts';
import type { Rules } from './rules.ts';
import { applySilence, endVisitsToRemovedPlaces, nextDue, uploadDelayMs } from './silence.ts';
import { draftOf, type TrackState, trackOf } from './state.ts';
import { announcementDue, stayToAnnounce } from './stays.ts';
import { stopStart } from './stops.ts';
import type { Step } from './visits.ts';

export type { TrackState };

export type Input =
  | { kind: 'fix'; fix: KeptFix }
  /** The phone is known to have been silent up to `at`. */
  | { kind: 'wake'; at: number; history?: History }
  /** The places may have changed. It says nothing of the phone, so it moves the timer and never fires it. */
  | { kind: 'recheck'; at: number };

export interface Outcome {
  /** The same object as was passed in, if nothing changed. */
  state: TrackState;
  decisions: Decision[];
  /** When to feed a wake, by the server's clock. It replaces any earlier one. */
  wakeAt: number | null;
}

/** Two devices' fixes can arrive this far out of order without either counting as late. */
const REORDER_TOLERANCE_MS = 2 * MINUTE;

export function initialState(): TrackState {
  return { devices: [], visits: [], past: [] };
}

/** The history that the caller must load and pass with a wake at `at`, if any. */
export function historyNeeded(state: TrackState, at: number): RerunRange | null {
  return state.late && at >= state.late.wakeAt ? rerunRange(state, state.late) : null;
}

function outcome(state: TrackState, rules: Rules, decisions: Decision[]): Outcome {
  // Late fixes may fill the silence, so no other timer runs until they have been rerun.
  if (state.late) return { state, decisions, wakeAt: state.late.wakeAt };
  const due = Math.min(nextDue(state, rules) ?? Infinity, announcementDue(state, rules) ?? Infinity);
  return { state, decisions, wakeAt: due === Infinity ? null : Math.ceil(due) + uploadDelayMs(state) };
}

/** `time` is how far the device has been heard, or known to be silent, by its own clock. */
function announceStay({ state, rules, now, decisions }: DecisionContext, time: number): void {
  const stay = stayToAnnounce(state, rules, time);
  if (!stay) return;
  state.announcedAt = Math.max(stopStart(state), trackOf(state, state.followed)?.last?.time ?? stay.from);
  decisions.push({ kind: 'staying', stay, late: now - stay.to > LATE_AFTER_MS });
}

/**
 * Takes a fix that is its own device's newest. If it is well behind the followed device's newest, it can only change
 * the past, so it is left for a rerun.
 */
function takeNewest(step: Step, state: TrackState, fix: KeptFix): void {
  const newest = trackOf(state, state.followed)?.time ?? fix.time;
  if (newest - fix.time <= REORDER_TOLERANCE_MS) {
    observe(step, fix);
    return;
  }
  const track = trackOf(state, fix.device) ?? addDevice(state, fix);
  if (!isTooLate(step.rules, fix, newest) && (state.late || hasMoved(track, fix))) markLate(state, fix);
  track.parked ??= { at: fix.private ? null : { lat: fix.lat, lon: fix.lon }, time: fix.time };
  recordReport(track, fix);
}

function takeFix(context: DecisionContext, raw: KeptFix, fixClass: FixClass): void {
  const { state, rules, decisions } = context;
  const step: Step = { tracking: state, rules, events: [] };
  const track = trackOf(state, raw.device);
  const fix = masked(rules, raw, track?.hidden === true);
  if (fix.private && !raw.private && isCoarseFixAtRest(state, raw)) return;
  endVisitsToRemovedPlaces(step);
  if (fixClass === 'newest') {
    if (fix.time !== track?.time || supersedes(track, raw)) decisions.push({ kind: 'keep', fix });
    takeNewest(step, state, fix);
  } else if (fixClass === 'late') {
    decisions.push({ kind: 'keep', fix });
    markLate(state, fix);
  } else if (fixClass === 'future') {
    holdFuture(state, fix);
  } else if (fixClass === 'off-record' && track && interruptsTracking(state, fix)) {
    applySilence(step, fix.time - 1);
    interruptTracking(step, fix.time);
    track.last = undefined;
    track.suspect = undefined;
  }
  if (step.events.length > 0) conclude(context, step.events);
}

function decideFix(before: TrackState, rules: Rules, fix: KeptFix): Outcome {
  const fixClass = classifyFix(before, rules, fix);
  const decisions: Decision[] = [];
  const { device, time, received } = fix;
  if (fixClass === 'repeat' || (fixClass === 'off-record' && !interruptsTracking(before, fix))) {
    return outcome(before, rules, decisions);
  }
  if (isSetAside(fixClass)) {
    decisions.push({ kind: 'set-aside', fix: { device, time, received }, reason: fixClass });
    if (fixClass !== 'future') return outcome(before, rules, decisions);
  }
  const state = draftOf(before);
  const context = { state, rules, now: received, decisions };
  if (state.future && fixClass === 'newest') {
    for (const held of releaseFuture(state, fix)) takeFix(context, held, classifyFix(state, rules, held, true));
  }
  takeFix(context, fix, fixClass);
  // The server's clock has been set back, and the rerun must not wait for it to catch up.
  if (state.late && received < state.late.since - MINUTE) {
    state.late = { ...state.late, since: received, wakeAt: received };
  }
  if (fixClass === 'newest' && device === state.followed) announceStay(context, time);
  return outcome(state, rules, decisions);
}

const NO_HISTORY: History = { fixes: [], visits: [], until: Number.POSITIVE_INFINITY };

function decideWithoutFix(before: TrackState, rules: Rules, input: Exclude<Input, { kind: 'fix' }>): Outcome {
  const state = draftOf(before);
  const context: DecisionContext = { state, rules, now: input.at, decisions: [] };
  const step: Step = { tracking: state, rules, events: [] };
  endVisitsToRemovedPlaces(step);
  conclude(context, step.events.splice(0));
  const { late } = state;
  if (input.kind === 'wake') {
    if (late && input.at >= late.wakeAt) rerunLate(context, late, input.history ?? NO_HISTORY);
    if (!state.late) applySilence(step, input.at - uploadDelayMs(state));
    conclude(context, step.events);
    announceStay(context, input.at - uploadDelayMs(state));
  }
  const changed =
    step.events.length > 0 ||
    state.announcedAt !== before.announcedAt ||
    state.late !== late ||
    state.visits.length !== before.visits.length ||
    state.visits.some(({ movedTo }, index) => movedTo !== before.visits[index]?.movedTo);
  return outcome(changed ? state : before, rules, context.decisions);
}

/**
 * The whole decision: what a fix, or a timer, means for one user. It never changes its arguments. A fix does not run
 * an overdue timer, so the caller feeds the wake first.
 */
export function decide(state: TrackState, rules: Rules, input: Input): Outcome {
  return input.kind === 'fix' ? decideFix(state, rules, input.fix) : decideWithoutFix(state, rules, input);
}
