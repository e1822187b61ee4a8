import type { Table } from '@sojourn/store';
import type { PackedFix } from '../history/packed-fix.ts';

/** A fix, as history keeps it, that may not have reached its user's track yet. Sequences rise within a partition. */
export type JournalEntry = [userId: string, sequence: number, fix: PackedFix];

/**
 * One append to a partition's journal. `entries` has a line of JSON for each, so that the database can search it for a
 * user, and a processor can sort it by user without parsing it.
 */
export const journalAppends: Table<{ entries: string }> = {
  name: 'fix_journal',
  columns: { entries: 'text' },
  transient: true,
};

/** Each partition's last sequence. Every append rewrites it, so a writer that has missed an append fails. */
export const journalHeads: Table<{ sequence: number }> = {
  name: 'fix_journal_heads',
  columns: { sequence: 'number' },
  transient: true,
};

/** The id of the append that ends with this sequence. A partition's ids sort in order. */
export function appendId(partition: number, sequence: number): string {
  return `${partition}.${String(sequence).padStart(16, '0')}`;
}
