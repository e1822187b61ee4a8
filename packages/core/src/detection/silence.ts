import { metresOutside } from '../geo/geometry.ts';
import { SECOND } from '../time/time.ts';
import { patienceMs } from './motion.ts';
import { placeById, type Rules } from './rules.ts';
import { type OpenVisit, type Tracking, trackOf } from './state.ts';
import { endVisit, meetDwell, type Step, visitedPlace } from './visits.ts';

/** Someone who chose a short dwell wants a prompt check-in, so no silence need outlast this many dwells. */
const MOST_DWELLS_TO_WAIT = 3;
/** Even so, a phone on the move gets to make its next regular report, which can be a little overdue. */
const GAPS_TO_NEXT_REPORT = 1.2;

/** When the running dwell is met, and when silence would settle that, both by the fixes' clock. */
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
  const slack = track.hint === 'entered' ? last.accuracy : 0;
  if (metresOutside(place, spot) > 0 && metresOutside(place, last) > slack) return null;
  const dwellMs = place.dwell * SECOND;
  const endsAt = last.time + Math.max(0, dwellMs - visit.dwell.counted);
  // The next fix may yet bear out a jump away.
  const patience = patienceMs(track.suspect && spot.gait === 'resting' ? 'walking' : spot.gait, track);
  // One fix contradicted by one other: either may be the stray.
  if (patience === null || (track.suspect && spot.from === last.time)) return { endsAt, dueAt: null };
  const nextReportMs = spot.gait === 'resting' ? 0 : GAPS_TO_NEXT_REPORT * (track.pace ?? 0) * SECOND;
  const longest = Math.max(MOST_DWELLS_TO_WAIT * dwellMs, nextReportMs);
  return { endsAt, dueAt: Math.max(endsAt, last.time + Math.min(patience, longest)) };
}

function dueAt(tracking: Tracking, rules: Rules, visit: OpenVisit): number | null {
  return (visit.dwell ? dwellTimes(tracking, rules, visit)?.dueAt : visit.away?.endsAt) ?? null;
}

/** The next moment, by the fixes' clock, at which silence starts or ends a visit. */
export function nextDue(tracking: Tracking, rules: Rules): number | null {
  let next: number | null = null;
  for (const visit of tracking.visits) {
    const due = dueAt(tracking, rules, visit);
    if (due !== null && (next === null || due < next)) next = due;
  }
  return next;
}

/** Milliseconds to add to a time on the fixes' clock to get the moment when we would have heard of a fix taken then. */
export function hearingDelay(tracking: Tracking): number {
  const track = trackOf(tracking, tracking.followed);
  return track ? Math.round(track.received - track.time) + (track.holdBack ?? 0) * SECOND : 0;
}

/** Draws the conclusions of a silence that lasted up to and including `time`, by the fixes' clock. */
export function passSilence(step: Step, time: number): void {
  const { tracking, rules } = step;
  for (let due = nextDue(tracking, rules); due !== null && due <= time; due = nextDue(tracking, rules)) {
    const visit = tracking.visits.find((open) => dueAt(tracking, rules, open) === due);
    if (!visit) return;
    const times = dwellTimes(tracking, rules, visit);
    if (times) meetDwell(step, visit, times.endsAt, due, true);
    else endVisit(step, visit, due);
  }
}

/** Ends the visits to places that have been deleted or made private. */
export function dropOrphans(step: Step): void {
  for (const visit of step.tracking.visits) {
    if (!visitedPlace(step.rules, visit))
      endVisit(step, visit, trackOf(step.tracking, step.tracking.followed)?.time ?? visit.seenAt);
  }
}
