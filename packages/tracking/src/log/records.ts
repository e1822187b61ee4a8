import type { User } from '@sojourn/accounts';
import type { Decision, Edit, History, SetAsideReason, TrackState, Visit } from '@sojourn/core/detection';
import { DAY, HOUR } from '@sojourn/core/time';
import type { RetainedLog } from '@sojourn/queue';
import { MOST_ENTRIES_A_USER } from '../fix-journal/lines.ts';
import type { PackedFix } from '../history/packed-fix.ts';
import type { Track } from '../tables.ts';

/** What a replay is compared with. The visits table would not do, as users correct and delete its rows. */
export type LoggedResult =
  | ({ kind: 'arrival' } & Pick<Visit, 'id' | 'placeId' | 'arrivedAt' | 'dwellEndedAt' | 'action'>)
  | { kind: 'departure'; id: string; placeId: string; leftAt: number };

/** A number is a wake-up at that time. Each result follows the step that led to it. */
export type LogStep =
  | PackedFix
  | number
  | LoggedResult
  | { kind: 'set-aside'; fix: PackedFix; reason: SetAsideReason }
  | { kind: 'recheck'; at: number }
  /** What the next wake-up's rerun was told, apart from the fixes. */
  | ({ kind: 'history' } & Omit<History, 'fixes'>)
  | Edit;

/**
 * What the retained log holds of one user in one batch. It holds no position that their history may not.
 * `at` rises strictly from record to record, and `previousAt` chains them, so that a reader knows of any that is
 * missing or doubled. After anything that may have broken the chain, and every few hours, there is a checkpoint.
 */
export type LogRecord = [
  userId: string,
  at: number,
  previousAt: number | null,
  steps: LogStep[],
  /** The timer that the steps left. */
  wakeAt: number | null,
  /** The state before the steps. */
  checkpoint?: TrackState,
];

/** For a change that stays out of the log: the user's next record then follows no other, and has a checkpoint. */
export function breakLogChain(track: Track): void {
  track.logMark &&= { at: track.logMark.at + 1, writer: '' };
}

/**
 * Room for all the journaled fixes that an edit can take in, and for edits. Past that, as in a bulk deletion, a
 * checkpoint is smaller than the list of steps.
 */
const MOST_UNLOGGED_STEPS = 2 * MOST_ENTRIES_A_USER;

/** For a step that is applied outside the processor, which alone writes the log. */
export function keepForLog(track: Track, step: LogStep): void {
  if (!track.logMark) return;
  track.logMark.unlogged = [...(track.logMark.unlogged ?? []), step];
  if (track.logMark.unlogged.length > MOST_UNLOGGED_STEPS) breakLogChain(track);
}

/** Every record has a checkpoint at most this long before it, so only this much of the log cannot be replayed. */
export function checkpointEveryMs({ retentionMs }: RetainedLog): number {
  return Math.min(6 * HOUR, retentionMs / 4);
}

export function loggedResult(decision: Decision): LoggedResult | undefined {
  if (decision.kind === 'departure') {
    return { kind: 'departure', id: decision.visitId, placeId: decision.placeId, leftAt: decision.leftAt };
  }
  if (decision.kind !== 'arrival') return undefined;
  const { id, placeId, arrivedAt, dwellEndedAt, action } = decision.visit;
  return { kind: 'arrival', id, placeId, arrivedAt, dwellEndedAt, action };
}

/** The log's entries all expire at one age, so it takes only those who keep history for as long as it does. */
export function isLogged({ retentionMs }: RetainedLog, { historyDays }: User): boolean {
  return historyDays * DAY >= retentionMs;
}
