import type { TimeRange } from '@sojourn/core/time';
import type { InTransaction } from '@sojourn/platform';
import { allFinished } from '@sojourn/runtime/promises';
import type { Reader, Store, Where } from '@sojourn/store';
import { SYSTEM } from '@sojourn/store';
import { isFixWithin } from '../history/packed-fix.ts';
import { partitionOf } from '../partitions.ts';
import type { Track } from '../tables.ts';
import { appendId, type JournalEntry, journalAppends, journalHeads } from './tables.ts';

function mentioning(userId: string): Where<'entries'> {
  return { entries: { contains: JSON.stringify(userId) } };
}

/** The appends that end after one sequence, and no later than another. */
export function appendsBetween(partition: number, after: number, upTo = Number.MAX_SAFE_INTEGER): Where<'id'> {
  return { id: { gt: appendId(partition, after), lte: appendId(partition, upTo) } };
}

/** All entries of the appends that match, in order for each partition. */
export async function readEntries(store: Reader, where?: Where<'id' | 'entries'>): Promise<JournalEntry[]> {
  const pages: JournalEntry[][] = [];
  for await (const rows of store.pages(journalAppends, SYSTEM, { where })) {
    pages.push(rows.flatMap(({ value }) => JSON.parse(value.entries)));
  }
  return pages.flat();
}

/** The user's entries in the appends that their track may lack. */
export async function entriesOfUser(store: Reader, userId: string, track: Track): Promise<JournalEntry[]> {
  const newer = appendsBetween(track.partition, track.appliedSequence ?? 0);
  const entries = await readEntries(store, { ...newer, ...mentioning(userId) });
  return entries.filter(([id]) => id === userId);
}

/**
 * Call in the transaction that makes a user's fixes unwanted. An append that is under way then commits either before
 * it, where `eraseFromJournal` finds it, or not at all.
 */
export async function holdOffAppends({ store, database, queue }: InTransaction, userId: string): Promise<void> {
  const head = await database.row(journalHeads, SYSTEM, String(partitionOf(userId, queue.partitions)));
  if (head) store.lock(journalHeads, head);
}

/** An append holds many users' fixes, so it is rewritten without this user's fixes of the range. */
export async function eraseFromJournal(store: Store, userId: string, range: TimeRange): Promise<void> {
  const isKept = ([id, , fix]: JournalEntry): boolean => id !== userId || !isFixWithin(fix, range);
  const erase = (append?: { entries: string }): { entries: string } | undefined =>
    append && { entries: JSON.stringify(JSON.parse(append.entries).filter(isKept)) };
  for await (const rows of store.pages(journalAppends, SYSTEM, { where: mentioning(userId) })) {
    await allFinished(rows.map(({ id }) => store.update(journalAppends, SYSTEM, id, erase)));
  }
}
