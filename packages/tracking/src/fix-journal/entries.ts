import type { TimeRange } from '@sojourn/core/time';
import type { InTransaction } from '@sojourn/platform';
import { allFinished } from '@sojourn/runtime/promises';
import type { Reader, Store, Where } from '@sojourn/store';
import { SYSTEM } from '@sojourn/store';
import { isFixWithin } from '../history/packed-fix.ts';
import { partitionOf } from '../partitions.ts';
import type { Track } from '../tables.ts';
import { entryOf, type JournalEntry, linesOf, markOf, userOfLine } from './lines.ts';
import { appendId, journalAppends, journalHeads } from './tables.ts';

function mentioning(userId: string): Where<'marks'> {
  return { marks: { contains: markOf(userId) } };
}

/** The appends that end after one sequence, and no later than another. */
export function appendsBetween(partition: number, after: number, upTo = Number.MAX_SAFE_INTEGER): Where<'id'> {
  return { id: { gt: appendId(partition, after), lte: appendId(partition, upTo) } };
}

/** Undefined until a processor has run. With another number, users would be parted from their entries. */
export async function journalPartitions(store: Reader): Promise<number | undefined> {
  const [head] = await store.list(journalHeads, SYSTEM, { limit: 1 });
  return head?.value.partitions;
}

/** The lines of each append that matches, in order for each partition. */
export async function* readAppends(store: Reader, where?: Where<'id' | 'marks'>): AsyncGenerator<string[]> {
  for await (const rows of store.pages(journalAppends, SYSTEM, { where }))
    yield* rows.map(({ value }) => linesOf(value));
}

export async function readEntries(store: Reader): Promise<JournalEntry[]> {
  const entries: JournalEntry[] = [];
  for await (const lines of readAppends(store)) for (const line of lines) entries.push(entryOf(line));
  return entries;
}

/** The user's entries in the appends that their track may lack. */
export async function entriesOfUser(store: Reader, userId: string, track: Track): Promise<JournalEntry[]> {
  const newer = appendsBetween(track.partition, track.appliedSequence ?? 0);
  const entries: JournalEntry[] = [];
  for await (const lines of readAppends(store, { ...newer, ...mentioning(userId) })) {
    entries.push(...lines.filter((line) => userOfLine(line) === userId).map(entryOf));
  }
  return entries;
}

/**
 * Call in the transaction that makes a user's fixes unwanted. An append that is under way then commits either before
 * it, where `eraseFromJournal` finds it, or not at all.
 */
export async function holdOffAppends({ store, database, queue }: InTransaction, userId: string): Promise<void> {
  const head = await database.row(journalHeads, SYSTEM, String(partitionOf(userId, queue.partitions)));
  if (head) store.lock(journalHeads, head);
}

/** An append holds many users' fixes, so it is rewritten without those that must go. */
async function filterAppends(store: Store, where: Where<'marks'>, isKept: (line: string) => boolean): Promise<void> {
  const erase = (append?: { entries: string }): { entries: string } | undefined =>
    append && { entries: linesOf(append).filter(isKept).join('\n') };
  for await (const rows of store.pages(journalAppends, SYSTEM, { where })) {
    const affected = rows.filter(({ value }) => !linesOf(value).every(isKept));
    await allFinished(affected.map(({ id }) => store.update(journalAppends, SYSTEM, id, erase)));
  }
}

export function eraseFromJournal(store: Store, userId: string, range: TimeRange): Promise<void> {
  const isKept = (line: string): boolean => userOfLine(line) !== userId || !isFixWithin(entryOf(line)[2], range);
  return filterAppends(store, mentioning(userId), isKept);
}

export function eraseUsersFromJournal(store: Store, userIds: Set<string>): Promise<void> {
  return filterAppends(store, {}, (line) => !userIds.has(userOfLine(line)));
}
