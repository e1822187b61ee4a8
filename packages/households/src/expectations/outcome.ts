import type { TrackState } from '@sojourn/core/detection';
import type { Place } from '@sojourn/core/geo';
import { isWithinHours, MINUTE, SECOND } from '@sojourn/core/time';
import { occasionOf, SAME_OCCASION_MS } from '@sojourn/groups';

/** Longer than any silence takes to confirm a dwell. One that nothing ends, as in a tunnel, must not hold the alarm. */
const LONGEST_DWELL_OVERRUN_MS = 20 * MINUTE;
const SILENT_AFTER_MS = 30 * MINUTE;

export interface KnownVisit {
  id: string;
  arrivedAt: number;
  leftAt: number | null;
}

/** For a group, this is all from its own decision, which sees nothing of a pause or a private place. */
export interface Evidence {
  place: Place;
  /** Those at the place that share time with `occasionOf` the deadline. */
  visits: KnownVisit[];
  state?: TrackState;
  timer?: { wakeAt: number };
}

/** A visit that began in time or since, or that has ended and took in the deadline. */
export function arrivalFor({ visits }: Evidence, deadline: number): KnownVisit | undefined {
  const { from } = occasionOf(deadline);
  return visits.find(({ arrivedAt, leftAt }) => arrivedAt >= from || (leftAt !== null && leftAt >= deadline));
}

/** A group may not learn of a visit outside the place's hours, even by an alarm that waits or never comes. */
function visitUnderWay({ place, state }: Evidence, deadline: number): TrackState['visits'][number] | undefined {
  const { id, shared, hours, timeZone } = place;
  const visit = state?.visits.find(({ placeId }) => placeId === id);
  if (!visit || !shared) return visit;
  const isInHours = !hours || [visit.arrivedAt, deadline].some((time) => isWithinHours(hours, time, timeZone));
  return isInHours && visit.arrivedAt >= shared.since ? visit : undefined;
}

function awaitsRerun({ state }: Evidence, deadline: number): boolean {
  const late = state?.late;
  return !!late && [late, ...(late.later ?? [])].some(({ to }) => to > deadline - SAME_OCCASION_MS);
}

export function outcomeOf(evidence: Evidence, deadline: number, now: number): 'arrived' | 'undecided' | 'missed' {
  if (arrivalFor(evidence, deadline)) return 'arrived';
  const { place, timer } = evidence;
  const visit = visitUnderWay(evidence, deadline);
  if (visit && visit.seenAt >= deadline - SAME_OCCASION_MS && visit.arrivedAt <= deadline + SAME_OCCASION_MS) {
    if (!visit.dwell) return 'arrived';
    const givesUpAt = Math.min(visit.arrivedAt, deadline) + place.dwell * SECOND + LONGEST_DWELL_OVERRUN_MS;
    // An overdue timer is the processor's delay, and may be about to confirm the dwell.
    if (visit.dwell.running && (now < givesUpAt || (timer && timer.wakeAt <= now))) return 'undecided';
  }
  return awaitsRerun(evidence, deadline) ? 'undecided' : 'missed';
}

/** The time before the agreement is no silence, as the group was not listening. */
export function isPhoneSilent({ place, state }: Evidence, now: number): boolean {
  const heardAt = Math.max(place.shared?.since ?? 0, ...(state?.devices.map(({ time }) => time) ?? []));
  return now - heardAt >= SILENT_AFTER_MS;
}
