import { DAY, MINUTE } from '@sojourn/core/time';
import { type Store, SYSTEM, type Table } from '@sojourn/store';
import type { Platform } from './platform.ts';
import { readPresences } from './workers/presence.ts';

/** A forward jump up to this is accepted at once. It covers a restart, or an ordinary correction of the clock. */
const ACCEPTED_JUMP_MS = 15 * MINUTE;
/**
 * A larger jump is accepted only after this much running time, so that someone can notice a wrong clock. Downtime looks
 * like a jump too.
 */
const JUMP_CONFIRMED_AFTER_MS = DAY;
const ID = 'expiry';

export interface ClockRecord {
  /** The time that expiry goes by. */
  trusted: number;
  /** What the system clock said then. */
  readAt: number;
  /** A jump ahead that is not yet accepted, and for how much running time the clock has kept to it. */
  jump?: { to: number; keptForMs: number };
}

/** One system row. */
export const clockRecords: Table<ClockRecord> = {
  name: 'clock_records',
  columns: { trusted: 'number', readAt: 'number', jump: 'json' },
};

/** `elapsedMs` is from a monotonic timer. It is capped at the time since any process last updated the record. */
export function advanceClock(record: ClockRecord, now: number, elapsedMs: number): ClockRecord {
  const passedMs = Math.max(0, Math.min(elapsedMs, now - record.readAt));
  const trusted = record.trusted + passedMs;
  if (now <= trusted + ACCEPTED_JUMP_MS) return { trusted: now, readAt: now };
  const { jump } = record;
  if (!jump) return { trusted, readAt: now, jump: { to: now, keptForMs: 0 } };
  const keptForMs = jump.keptForMs + passedMs;
  if (keptForMs < JUMP_CONFIRMED_AFTER_MS) return { trusted, readAt: now, jump: { ...jump, keptForMs } };
  return advanceClock({ trusted: jump.to + keptForMs, readAt: now }, now, 0);
}

/** Before the first record, heartbeats from earlier runs show what the clock said then. */
async function firstRecord(store: Store, now: number): Promise<ClockRecord> {
  const trusted = Math.min(now, ...(await readPresences(store)).map(({ seenAt }) => seenAt));
  return { trusted, readAt: trusted };
}

/**
 * Gives the time by which things are removed for their age. It follows the system clock, but not through a jump ahead
 * until that has lasted for a day of running: what a wrong clock deletes cannot be brought back.
 */
export function expiryClock({ database: store, clock }: Pick<Platform, 'database' | 'clock'>): () => Promise<number> {
  let countedAt = performance.now();
  const read = async (): Promise<number> => {
    const elapsedMs = performance.now() - countedAt;
    countedAt += elapsedMs;
    const fallback = (await store.get(clockRecords, SYSTEM, ID)) ?? (await firstRecord(store, clock.now()));
    const record = await store.update(clockRecords, SYSTEM, ID, (stored = fallback) =>
      advanceClock(stored, clock.now(), elapsedMs),
    );
    return (record ?? fallback).trusted;
  };
  // Calls made together share one reading, as each would otherwise fail the others' transactions on the one row.
  let reading: Promise<number> | undefined;
  return () => {
    reading ??= read().finally(() => {
      reading = undefined;
    });
    return reading;
  };
}
