import { metresOutside } from '../geo/geometry.ts';
import { SECOND } from '../time/time.ts';
import { carryOver } from './carry-over.ts';
import { silenceToStayMs } from './motion.ts';
import { placeById, type Rules } from './rules.ts';
import { type OpenVisit, type Tracking, trackOf } from './state.ts';
import { endVisit, isDwellPaused, meetDwell, type Step, visitedPlace } from './visits.ts';

/** Someone who chose a short dwell wants a prompt check-in, so the wait in silence is capped at this many dwells. */
const MAX_DWELLS_TO_WAIT = 3;
/** Despite that cap, wait for a moving phone's next regular report, which can be a little overdue. */
const GAPS_TO_NEXT_REPORT = 1.2;

/** When the running dwell ends, and when silence would confirm it (null if never), both by the device's clock. */
export function dwellTimes(
  tracking: Tracking,
  rules: Rules,
  visit: OpenVisit,
): { endsAt: number; dueAt: number | null } | null {
  if (!visit.dwell?.running) return null;
  const { spot } = tracking;
  const track = trackOf(tracking, tracking.followed);
  const place = placeById(rules, visit.placeId);
  if (!spot || !place || !track?.last) return null;
  const { last } = track;
  // The place may have been moved since the fix.
  const slackMetres = track.hint === 'entered' ? last.accuracy : 0;
  if (metresOutside(place, spot) > 0 && metresOutside(place, last) > slackMetres) return null;
  const dwellMs = place.dwell * SECOND;
  const endsAt = last.time + Math.max(0, dwellMs - visit.dwell.counted);
  const waitMs = silenceToStayMs(spot, track);
  if (waitMs === null) return { endsAt, dueAt: null };
  const nextReportMs = spot.gait === 'resting' ? 0 : GAPS_TO_NEXT_REPORT * (track.pace ?? 0) * SECOND;
  const longestMs = Math.max(MAX_DWELLS_TO_WAIT * dwellMs, nextReportMs);
  return { endsAt, dueAt: Math.max(endsAt, last.time + Math.min(waitMs, longestMs)) };
}

function dueAt(tracking: Tracking, rules: Rules, visit: OpenVisit): number | null {
  return (visit.dwell ? dwellTimes(tracking, rules, visit)?.dueAt : visit.away?.endsAt) ?? null;
}

/** The next moment, by the device's clock, at which silence starts or ends a visit. */
export function nextDue(tracking: Tracking, rules: Rules): number | null {
  let next: number | null = null;
  for (const visit of tracking.visits) {
    const due = dueAt(tracking, rules, visit);
    if (due !== null && (next === null || due < next)) next = due;
  }
  return next;
}

/** How long after it was taken, by the device's clock, a fix can be expected to arrive, by the server's. */
export function uploadDelayMs(tracking: Tracking): number {
  const track = trackOf(tracking, tracking.followed);
  return track ? Math.round(track.received - track.time) + (track.holdBack ?? 0) * SECOND : 0;
}

/**
 * Meets the dwells and ends the visits that are due after silence up to and including `time`, by the device's clock.
 */
export function applySilence(step: Step, time: number): void {
  const { tracking, rules } = step;
  for (let due = nextDue(tracking, rules); due !== null && due <= time; due = nextDue(tracking, rules)) {
    const visit = tracking.visits.find((open) => dueAt(tracking, rules, open) === due);
    if (!visit) return;
    const times = dwellTimes(tracking, rules, visit);
    if (times && !isDwellPaused(rules, visit, due)) meetDwell(step, visit, times.endsAt, due, true);
    else endVisit(step, visit, due);
  }
}

/** Ends the visits to places that have been deleted or made private. */
export function endVisitsToRemovedPlaces(step: Step): void {
  for (const visit of step.tracking.visits) {
    carryOver(step.tracking, step.rules, visit);
    if (!visitedPlace(step.rules, visit))
      endVisit(step, visit, trackOf(step.tracking, step.tracking.followed)?.time ?? visit.seenAt);
  }
}
