import type { PackedFix } from '../history/packed-fix.ts';

/**
 * A fix, as history keeps it, that may not have reached its user's track yet, and the timer that it leaves. Sequences rise
 * within a partition.
 */
export type JournalEntry = [userId: string, sequence: number, fix: PackedFix, wakeAt: number | null];

/** Bounds what a reader must decide again. This many fixes also share the cost of writing their track. */
export const MOST_ENTRIES_A_USER = 128;

export function lineOf(entry: JournalEntry): string {
  return JSON.stringify(entry);
}

export function entryOf(line: string): JournalEntry {
  return JSON.parse(line);
}

export function userOfLine(line: string): string {
  return line.slice(2, line.indexOf('"', 2));
}

export function linesOf({ entries }: { entries: string }): string[] {
  return entries === '' ? [] : entries.split('\n');
}

/** The start of a user's id. It is enough to rule out nearly all appends that lack the user. */
export function markOf(userId: string): string {
  return userId.slice(0, 6);
}
