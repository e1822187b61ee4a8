import {
  type GroupState,
  type OpenSilence,
  quietAt,
  type SetAsideReason,
  type TrackState,
} from '@sojourn/core/detection';
import { HOUR } from '@sojourn/core/time';
import type { Table } from '@sojourn/store';
import type { FixRun } from './history/fix-runs.ts';
import type { LogStep } from './log/records.ts';

/** Where the user's last record in the retained log left off. */
export interface LogMark {
  at: number;
  writer: string;
  /** What has changed the state since, outside the processor. */
  unlogged?: LogStep[];
  /** The state before those steps, where the user has no record yet. */
  firstCheckpoint?: TrackState;
}

/** A decision's next wake-up, and when it was set. */
export interface Timer {
  wakeAt: number;
  setAt: number;
}

export interface GroupTrack extends GroupState {
  timer?: Timer;
}

/** The processor's state for one user. Changes to their check-ins also write this row, which serialises them. */
export interface Track {
  partition: number;
  state: TrackState;
  /** The sequence of the last journal entry that `state` and `tail` include. */
  appliedSequence?: number;
  timer?: Timer;
  /** The decision of each group with which the user shares a place, by its id. */
  groups?: Record<string, GroupTrack>;
  /** When the user's places or pauses changed, until the processor has moved the timer to suit them. */
  rulesChangedAt?: number;
  /** What the open visits have been told of the phone's present silence. */
  openSilence?: OpenSilence;
  /** Of the user's latest check-in. */
  lastNumber: number;
  /** The newest kept fixes. They move to chunks together, so that history costs no write of its own for each fix. */
  tail: FixRun[];
  /** Where history began when the user last set its period. Older fixes that were still queued are not kept. */
  keptFrom?: number;
  /** When an earlier person with this id was deleted. Fixes that were received before then were theirs. */
  receivedFrom?: number;
  /** When the state was last copied to the retained log. */
  checkpointAt: number;
  logMark?: LogMark;
  /** The encryption key of the user's records in the replay log. Backups leave it out. */
  logKey?: string;
  /** By device. `wrongClock` lasts from a misdated fix until the device's next good one. */
  setAside?: Record<string, { lastAt: number; wrongClock?: boolean; counts: Partial<Record<SetAsideReason, number>> }>;
}

/** The tail is flushed to chunks after this long even with no new fix, since retention removes only chunks. */
const TAIL_KEPT_MS = HOUR;
/** About 24 fixes. A longer tail costs more with each fix, and a shorter one more chunks. */
const MOST_TAIL_CHARACTERS = 560;

function tailDueAt({ tail }: Track): number {
  return (tail[0]?.[2] ?? Number.POSITIVE_INFINITY) + TAIL_KEPT_MS;
}

export function isTailDue(track: Track, now: number): boolean {
  const characters = track.tail.reduce((sum, run) => sum + run[5].length, 0);
  return characters >= MOST_TAIL_CHARACTERS || tailDueAt(track) <= now;
}

/** It is no timer of the decision's, which would make every fix during a visit eventful. */
function silenceDueAt({ state, openSilence }: Track): number {
  return !openSilence && state.visits.some(({ dwell }) => !dwell) ? quietAt(state) : Number.POSITIVE_INFINITY;
}

/** When the track needs a wake-up besides its timer: to flush its tail, note a silence, or apply changed rules. */
export function upkeepDueAt(track: Track): number {
  return Math.min(tailDueAt(track), silenceDueAt(track), track.rulesChangedAt ?? Number.POSITIVE_INFINITY);
}

/** A timer that has not moved stays as it was set. */
export function timerAfter(timer: Timer | undefined, wakeAt: number | null, setAt: number): Timer | undefined {
  if (wakeAt === null) return undefined;
  return wakeAt === timer?.wakeAt ? timer : { wakeAt, setAt };
}

/** The user's own timer, and their groups'. */
export function timersOf(track: Track): Timer[] {
  return [track, ...Object.values(track.groups ?? {})].flatMap(({ timer }) => timer ?? []);
}

function dueAt(track: Track): number | null {
  const time = Math.min(upkeepDueAt(track), ...timersOf(track).map(({ wakeAt }) => wakeAt));
  return Number.isFinite(time) ? time : null;
}

/** A track's id is its user's. */
export const tracks: Table<Track, 'dueAt'> = {
  name: 'tracks',
  columns: {
    partition: 'number',
    state: 'json',
    appliedSequence: 'number',
    timer: 'json',
    groups: 'json',
    rulesChangedAt: 'number',
    openSilence: 'json',
    lastNumber: 'number',
    tail: 'json',
    keptFrom: 'number',
    receivedFrom: 'number',
    checkpointAt: 'number',
    logMark: 'json',
    logKey: 'text',
    setAside: 'json',
  },
  derived: { dueAt },
  indexes: [{ on: ['partition', 'dueAt'], whereSet: 'dueAt' }],
  oftenChecked: true,
};
