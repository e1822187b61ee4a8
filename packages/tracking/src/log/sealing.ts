import { randomBytes } from 'node:crypto';
import { MAX_BODY_BYTES, type OutgoingMessage } from '@sojourn/queue';
import { KEY_BYTES, seal, unseal } from '@sojourn/runtime/sealing';
import { messagesByPartition } from '../partitions.ts';
import type { Track } from '../tables.ts';
import type { LogRecord } from './records.ts';

/**
 * A log message holds many users' records, and cannot be changed. So each record is encrypted under a key that only
 * its user's track holds, and dropping that key erases them all.
 */
export type SealedRecord = [userId: string, sealed: string];

/** Leaves room for the user's id and the brackets. */
const LONGEST_SEALED = MAX_BODY_BYTES - 1024;

/** Gives the track a key if it has none, so the track must be saved before the records are appended. */
export function sealRecords(track: Track, records: LogRecord[]): SealedRecord[] {
  return records.map((record) => {
    track.logKey ??= randomBytes(KEY_BYTES).toString('base64url');
    return [record[0], seal(Buffer.from(track.logKey, 'base64url'), record, record[0])];
  });
}

/** Undefined for a record from before the user last erased something. */
export function openRecord(logKey: string, [userId, sealed]: SealedRecord): LogRecord | undefined {
  try {
    return unseal(Buffer.from(logKey, 'base64url'), sealed, userId);
  } catch {
    return undefined;
  }
}

/** Makes all that the log holds of the user unreadable, once the track is saved. Their next record starts afresh. */
export function forgetLog(track: Track): void {
  track.logKey = undefined;
  track.logMark = undefined;
}

/** A record that fits no message is left out, which replay shows as a gap. */
export function logMessages(records: SealedRecord[], partitions: number): OutgoingMessage[] {
  return messagesByPartition(
    records.filter(([, sealed]) => sealed.length <= LONGEST_SEALED),
    partitions,
  );
}
