import { DAY } from '@sojourn/core/time/time';
import type { QueueName } from '@sojourn/queue/port';
import type { AnyTable, Table } from '@sojourn/store/table';
import type { Retained } from '@sojourn/tracking/history/tables';

/** A message that kept failing. It belongs to the user whose data it holds, or to the system where that is unknown. */
export interface DeadLetter extends Retained {
  id: string;
  queue: QueueName;
  partition: number;
  /** Null for a user who keeps no history. */
  body: string | null;
  error: string;
}

export const deadLetters: Table<DeadLetter> = { name: 'dead_letters', expiresAt: (letter) => letter.expiresAt };

/** An operator's request to see coordinates or place names. It belongs to the user whose they were. */
export interface Reveal extends Retained {
  id: string;
  tool: string;
  /** Absent where everyone's were asked for. */
  userId?: string;
  /** Absent on the command line, which has no account. */
  adminId?: string;
}

export const reveals: Table<Reveal> = { name: 'reveals', expiresAt: (reveal) => reveal.expiresAt };

/** Counts under keys such as `webhook sent`. */
export type Tally = Record<string, number>;

/** System rows, one for each hour. */
export const deliveryTallies: Table<{ hour: number; tally: Tally }> = {
  name: 'delivery_tallies',
  expiresAt: ({ hour }) => hour + DAY,
  transient: true,
};

export interface ClockRecord {
  /** The time that expiry goes by. */
  trusted: number;
  /** What the system clock said then. */
  readAt: number;
  /** A jump ahead that is not yet believed, and for how much running time the clock has kept to it. */
  jump?: { to: number; keptForMs: number };
}

/** One system row. */
export const clockRecords: Table<ClockRecord> = { name: 'clock_records' };

export const operationTables: AnyTable[] = [clockRecords, deadLetters, reveals, deliveryTallies];
