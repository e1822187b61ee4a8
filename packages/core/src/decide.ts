import type { Decision, KeptFix } from './decision.ts';
import { type Fix, isUsablePosition } from './fix.ts';
import { metresOutside } from './geometry.ts';
import { placeById, placesNear, type Rules } from './rules.ts';
import { SECOND, type TimeRange } from './time.ts';

/** Plain JSON, private to this package. */
export interface TrackState {
  latest?: number;
  open?: { id: string; placeId: string; since: number; device: string; due: number | null };
}

export type Input = { kind: 'fix'; fix: Fix } | { kind: 'wake'; at: number; history?: KeptFix[] };

export interface Outcome {
  /** The same object as was passed in, if nothing changed. */
  state: TrackState;
  decisions: Decision[];
  /** When to feed a wake, by the server's clock. It replaces any earlier one. */
  wakeAt: number | null;
}

export function initialState(): TrackState {
  return {};
}

/** The kept fixes that a wake at `at` must bring with it, if any. */
export function historyNeeded(_state: TrackState, _at: number): TimeRange | null {
  return null;
}

export function decide(state: TrackState, rules: Rules, input: Input): Outcome {
  const decisions: Decision[] = [];
  const fix = input.kind === 'fix' ? input.fix : undefined;
  const now = input.kind === 'fix' ? input.fix.received : input.at;
  let { open, latest = 0 } = state;
  if (fix) {
    if (fix.time <= latest || !isUsablePosition(fix)) return { state, decisions, wakeAt: open?.due ?? null };
    latest = fix.time;
    decisions.push({ kind: 'keep', fix });
    const here = placesNear(rules, fix).find((place) => metresOutside(place, fix) <= 0);
    if (open && open.placeId !== here?.id) {
      const departure = { visitId: open.id, placeId: open.placeId, leftAt: latest, uncertain: false, late: false };
      if (open.due === null) decisions.push({ kind: 'departure', ...departure });
      open = undefined;
    }
    if (here && !open) {
      const id = `${here.id}-${latest.toString(36)}`;
      open = { id, placeId: here.id, since: latest, device: fix.device, due: now + here.dwell * SECOND };
    }
  }
  if (open && open.due !== null) {
    const { id, placeId, since, device } = open;
    const dwellEndedAt = since + (placeById(rules, placeId)?.dwell ?? 0) * SECOND;
    if (fix ? fix.time >= dwellEndedAt : now >= open.due) {
      const visit = { id, placeId, arrivedAt: since, dwellEndedAt, decidedAt: now, device, weak: false, late: false };
      decisions.push({ kind: 'arrival', visit: { ...visit, action: 'check-in' } });
      open = { ...open, due: null };
    }
  }
  return { state: { latest, open }, decisions, wakeAt: open?.due ?? null };
}
