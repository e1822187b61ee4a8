import { type Database, type Row, SYSTEM } from '@sojourn/store';
import type { JournalEntry, JournalHead } from '@sojourn/tracking';
import {
  appendId,
  appendsBetween,
  entryOf,
  journalAppends,
  journalHeads,
  lineOf,
  readAppends,
  tracks,
} from '@sojourn/tracking';
import { Lags } from './lags.ts';

/** One user's uneventful fixes, and the track that they were decided from. */
export interface Uneventful {
  userId: string;
  partition: number;
  version: number;
  /** The user's last, which an append moves on. */
  sequence: number;
  /** An append gives them their sequences. */
  entries: JournalEntry[];
}

/** Writes one partition's journal, and keeps in memory the entries that have not yet reached their tracks. */
export class PartitionJournal {
  /** Call `refresh` before relying on them. */
  readonly lags = new Lags();
  readonly #database: Database;
  readonly #partition: number;
  #head: Row<JournalHead> | undefined;
  /** Whether the store may hold appends that are not in memory: another owner's, or one whose answer was lost. */
  #isStale = true;
  #refreshing: Promise<void> | undefined;
  #trimmedTo = 0;

  constructor(database: Database, partition: number) {
    this.#database = database;
    this.#partition = partition;
  }

  /** Rewrites the head, so that an append which the last owner still has in hand fails, and reads what it left. */
  async takeOver(partitions: number): Promise<void> {
    this.#isStale = true;
    const first = { sequence: 0, partitions };
    await this.#database.update(journalHeads, SYSTEM, String(this.#partition), (head) => head ?? first);
    await this.refresh();
  }

  /** It costs nothing unless an append has failed. */
  async refresh(): Promise<void> {
    if (!this.#isStale) return;
    this.#refreshing ??= this.#readNewer().finally(() => {
      this.#refreshing = undefined;
    });
    await this.#refreshing;
  }

  /** One call at a time. False where nothing was written, because one of the tracks, or the journal, had changed. */
  async append(all: Uneventful[]): Promise<boolean> {
    const head = this.#head;
    if (this.#isStale || !head) return false;
    // A track can be ahead of the head in a copy of a live database. Entries below its sequence would be dropped.
    let sequence = all.reduce((last, one) => Math.max(last, one.sequence), head.value.sequence);
    const entries: JournalEntry[] = [];
    for (const one of all) {
      for (const entry of one.entries) {
        entry[1] = ++sequence;
        entries.push(entry);
      }
      one.sequence = sequence;
    }
    let isWritten = false;
    try {
      isWritten = await this.#database.tryTransaction(async (transaction) => {
        for (const { userId, version } of all) transaction.check(tracks, userId, userId, version);
        transaction.assume(journalHeads, head);
        const newHead = await transaction.replace(journalHeads, head, { ...head.value, sequence });
        await transaction.put(journalAppends, SYSTEM, appendId(this.#partition, sequence), {
          entries: entries.map(lineOf).join('\n'),
        });
        transaction.afterCommit(() => {
          this.#head = newHead;
          for (const entry of entries) this.lags.add(entry);
        });
      });
    } finally {
      this.#isStale = !isWritten;
    }
    return isWritten;
  }

  /** Removes the appends that no track needs any more. */
  async trim(): Promise<void> {
    const { firstSequence } = this.lags;
    const upTo = firstSequence ? firstSequence - 1 : (this.#head?.value.sequence ?? 0);
    if (upTo <= this.#trimmedTo) return;
    await this.#database.removeWhere(journalAppends, SYSTEM, appendsBetween(this.#partition, 0, upTo));
    this.#trimmedTo = upTo;
  }

  async #readNewer(): Promise<void> {
    const head = await this.#database.row(journalHeads, SYSTEM, String(this.#partition));
    const [known, last] = [this.#head?.value.sequence ?? 0, head?.value.sequence ?? 0];
    const newer = last > known ? readAppends(this.#database, appendsBetween(this.#partition, known, last)) : [];
    for await (const lines of newer) for (const line of lines) this.lags.add(entryOf(line));
    this.#head = head;
    this.#isStale = false;
  }
}
