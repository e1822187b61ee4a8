import type { Table } from '@sojourn/store';
import { linesOf, markOf, userOfLine } from './lines.ts';

/** One append to a partition's journal. `entries` has a line of JSON for each, so that a search parses only its own user's. */
export const journalAppends: Table<{ entries: string }, 'marks'> = {
  name: 'fix_journal',
  columns: { entries: 'text' },
  derived: {
    marks: (append) =>
      linesOf(append)
        .map((line) => markOf(userOfLine(line)))
        .join(),
  },
  // A search for a user reads the index alone, which is a fifteenth of the size.
  indexes: [{ on: ['owner', 'id', 'marks'] }],
  transient: true,
};

export interface JournalHead {
  /** The partition's last. */
  sequence: number;
  /** How many there are in all. */
  partitions: number;
}

/** One for each partition. Every append rewrites it, so a writer that has missed an append fails. */
export const journalHeads: Table<JournalHead> = {
  name: 'fix_journal_heads',
  columns: { sequence: 'number', partitions: 'number' },
  transient: true,
};

/** The id of the append that ends with this sequence. A partition's ids sort in order. */
export function appendId(partition: number, sequence: number): string {
  return `${partition}.${String(sequence).padStart(16, '0')}`;
}
