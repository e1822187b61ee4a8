import type { TrackState } from '@sojourn/core/detection/decide';
import type { Departure, NearMiss, SetAsideReason, Stay } from '@sojourn/core/detection/decision';
import type { Edit } from '@sojourn/core/detection/edits';
import type { Vicinity } from '@sojourn/core/detection/vicinity';
import { HOUR, SECOND } from '@sojourn/core/time/time';
import type { VisitRecord } from '@sojourn/journal/tables';
import type { Table } from '@sojourn/store/table';
import type { FixRun } from './history/fix-runs.ts';
import type { PackedFix } from './history/packed-fix.ts';

/** Something decided, whose effects on other tables are still to be written. Each is safe to apply twice. */
export type OutboxEntry =
  | { kind: 'visit'; visit: VisitRecord }
  | { kind: 'confirmation'; visitId: string; number: number; at: number }
  | ({ kind: 'departure' } & Departure)
  | { kind: 'near-miss'; nearMiss: NearMiss }
  | { kind: 'stay'; stay: Stay }
  | { kind: 'wrong-clock'; device: string; at: number; ahead: boolean };

/** Where the user's last record in the retained log left off. */
export interface LogMark {
  at: number;
  writer: string;
  /** What the user has changed in the state since. */
  edits?: Edit[];
}

/** One user's row in the processor: all that must change together with a fix, so that one write commits it. */
export interface Track {
  partition: number;
  state: TrackState;
  /** The decision's next wake-up, and when it was set. */
  timer?: { wakeAt: number; setAt: number };
  /** When a change was made whose wake-up the queue would not take. */
  wakeOwedAt?: number;
  lastNumber: number;
  outbox?: { since: number; entries: OutboxEntry[] };
  /** The newest kept fixes. They move to chunks together, so that history costs no write of its own for each fix. */
  tail: FixRun[];
  /** When the state was last copied to the retained log. */
  checkpointAt: number;
  logMark?: LogMark;
  /** Opens the user's records in the log. No backup holds it. */
  logKey?: string;
  /** A copy of the places round the user, good until then and while their row has that version. */
  vicinity?: Vicinity & { userVersion: number; until: number };
  /** By device. */
  setAside?: Record<string, { lastAt: number; counts: Partial<Record<SetAsideReason, number>> }>;
}

/** An outbox this old was left by a crash. */
const STRANDED_AFTER_MS = 10 * SECOND;
/** Only chunks expire, so a quiet phone's last fixes must not stay in the tail. */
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

/** When the track needs a turn even if no fix comes, apart from its timer. */
export function tidyAt(track: Track): number {
  const { outbox, wakeOwedAt = Number.POSITIVE_INFINITY } = track;
  return Math.min(tailDueAt(track), wakeOwedAt, outbox ? outbox.since + STRANDED_AFTER_MS : Number.POSITIVE_INFINITY);
}

export const tracks: Table<Track> = {
  name: 'tracks',
  lane: (track) => track.partition,
  dueAt: (track) => {
    const dueAt = Math.min(tidyAt(track), track.timer?.wakeAt ?? Number.POSITIVE_INFINITY);
    return Number.isFinite(dueAt) ? dueAt : null;
  },
};

export type HeldFix = [userId: string, fix: PackedFix];

/**
 * Fixes that have left the queue and may not be in their tracks yet. They are system rows, as one holds many users of a
 * partition. Like the retained log, they are masked, and an erasure does not reach them.
 */
export const heldFixes: Table<HeldFix[]> = { name: 'held_fixes' };
