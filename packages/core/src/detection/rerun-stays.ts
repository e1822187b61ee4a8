import { subtractRanges } from '../time/ranges.ts';
import type { TimeRange } from '../time/time.ts';
import type { DecisionContext } from './conclude.ts';
import { type PastVisit, type Stop, type Tracking, trackOf } from './state.ts';
import { openVisitTimes, staysIn } from './stays.ts';
import { openStops, SHORTEST_REST_MS, stopStart } from './stops.ts';
import type { Step } from './visits.ts';

function finishedStops({ events }: Step): Stop[] {
  return events.flatMap((event) => (event.kind === 'stopped' && event.stop.accuracy === undefined ? event.stop : []));
}

/** From when the time belongs to stops that have not finished. */
export function openSince(tracking: Tracking): number {
  return Math.min(tracking.stop?.from ?? Infinity, stopStart(tracking));
}

function lastSeenAt(tracking: Tracking): number {
  return trackOf(tracking, tracking.followed)?.last?.time ?? -Infinity;
}

/** From the first move that the late fixes have a part in, to the end of the last stop that they have. */
function timeToClear(rerun: Step, late: TimeRange, locatedAt: number): TimeRange | undefined {
  const { tracking } = rerun;
  const stops = finishedStops(rerun);
  const settledUntil = Math.min(openSince(tracking), trackOf(tracking, tracking.followed)?.time ?? -Infinity);
  const [move] = subtractRanges({ from: locatedAt, to: settledUntil }, stops).filter(
    ({ from, to }) => to - from >= SHORTEST_REST_MS && from < late.to && to >= late.from,
  );
  return move && { from: move.from, to: stops.find(({ to }) => to >= Math.max(late.to, move.to))?.to ?? settledUntil };
}

/** Takes a range out of the live stops. What lay before it has finished. */
function cutLiveStops({ state, rules, decisions }: DecisionContext, { from, to }: TimeRange): void {
  if (openSince(state) >= to) return;
  for (const stop of openStops(state, Math.min(from, lastSeenAt(state)))) {
    const before = { ...stop, to: Math.min(stop.to, from) };
    for (const stay of staysIn(state, rules, before)) decisions.push({ kind: 'stay', stay });
  }
  state.stop = state.stop && state.stop.to > to ? { ...state.stop, from: to } : undefined;
  state.resumedAt = Math.max(to, state.resumedAt ?? to);
}

/**
 * A phone that went offline was assumed to have stayed. Where its backlog shows that the person moved about, this takes
 * that time from the stays, stored or under way. Gives the time whose stays the rerun must supply.
 */
export function clearStays(context: DecisionContext, rerun: Step, late: TimeRange, locatedAt: number): TimeRange {
  const cleared = timeToClear(rerun, late, locatedAt);
  if (!cleared) return late;
  cutLiveStops(context, cleared);
  context.decisions.push({ kind: 'clear-stays', ...cleared });
  return { from: Math.min(late.from, cleared.from), to: Math.max(late.to, cleared.to) };
}

/** Gives the rerun's stays that reach into a range, short of those that the live state has yet to finish. */
export function concludeRerunStays(context: DecisionContext, rerun: Step, range: TimeRange, stored: PastVisit[]): void {
  const { state, rules, decisions } = context;
  const visited = openVisitTimes(rerun.tracking).concat(
    stored.map(([, from, , to]) => ({ from, to })),
    rerun.events.flatMap((event) =>
      event.kind === 'left' && !event.visit.dwell ? { from: event.visit.arrivedAt, to: event.goneBy } : [],
    ),
  );
  const liveFrom = openSince(state);
  for (const stop of finishedStops(rerun).filter(({ from, to }) => from < range.to && to >= range.from)) {
    const finished = { ...stop, to: Math.min(stop.to, liveFrom) };
    for (const stay of staysIn(state, rules, finished, visited)) decisions.push({ kind: 'stay', stay });
  }
}
