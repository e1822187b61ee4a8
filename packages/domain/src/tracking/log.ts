import type { TrackState } from '@sojourn/core/decide';
import type { Decision, SetAsideReason, Visit } from '@sojourn/core/decision';
import type { PastVisit } from '@sojourn/core/state';
import { HOUR, type TimeRange } from '@sojourn/core/time';
import type { OutgoingMessage, RetainedLog } from '@sojourn/queue/port';
import type { PackedFix } from '../history/packed-fix.ts';
import { messagesByPartition } from './partitions.ts';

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
  /** Changes that the user made to the state. Either may repeat what it already holds. */
  | { kind: 'erased'; ranges: TimeRange[] }
  | { kind: 'remembered'; visits: PastVisit[] };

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

export type RecordText = [userId: string, json: string];

export function recordText(record: LogRecord): RecordText {
  return [record[0], JSON.stringify(record)];
}

export function logMessages(records: RecordText[], partitions: number): OutgoingMessage[] {
  return messagesByPartition(records, partitions, (some) => `[${some.map(([, json]) => json).join()}]`);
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
