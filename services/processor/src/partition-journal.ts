import type { TrackState } from '@sojourn/core/detection';
import { type Database, type Row, SYSTEM } from '@sojourn/store';
import type { JournalEntry, PackedFix, Track } from '@sojourn/tracking';
import { appendId, appendsBetween, journalAppends, journalHeads, readEntries, tracks } from '@sojourn/tracking';

/** One user's uneventful fixes, and the state that they lead to from the track and its earlier entries. */
export interface Uneventful {
  trackRow: Row<Track>;
  fixes: PackedFix[];
  state: TrackState;
}

/** What the journal holds of a user whose track is behind it. */
interface Lag {
  entries: JournalEntry[];
  /** No entry has a lower sequence. */
  firstSequence: number;
  /** The last that this process appended, unless the entries have changed since. */
  last: Uneventful | undefined;
}

/** Writes one partition's journal, and keeps in memory the entries that have not yet reached their tracks. */
export class PartitionJournal {
  readonly #database: Database;
  readonly #partition: number;
  /** In order of `firstSequence`. */
  readonly #lags = new Map<string, Lag>();
  #head: Row<{ sequence: number }> | undefined;
  /** Whether the store may hold appends that are not in memory: another owner's, or one whose answer was lost. */
  #isStale = true;
  #refreshing: Promise<void> | undefined;
  #trimmedTo = 0;

  constructor(database: Database, partition: number) {
    this.#database = database;
    this.#partition = partition;
  }

  get laggingUsers(): number {
    return this.#lags.size;
  }

  lagOf(userId: string): Lag | undefined {
    return this.#lags.get(userId);
  }

  /** The users who have lagged for longest. */
  oldest(count: number): string[] {
    const userIds: string[] = [];
    for (const userId of this.#lags.keys()) if (userIds.push(userId) >= count) break;
    return userIds;
  }

  /** Rewrites the head, so that an append which the last owner still has in hand fails, and reads what it left. */
  async takeOver(): Promise<void> {
    this.#isStale = true;
    await this.#database.update(journalHeads, SYSTEM, String(this.#partition), (head) => head ?? { sequence: 0 });
    await this.refresh();
  }

  /** Call before relying on the entries in memory. It costs nothing unless an append has failed. */
  async refresh(): Promise<void> {
    if (!this.#isStale) return;
    this.#refreshing ??= this.#readNewer().finally(() => {
      this.#refreshing = undefined;
    });
    await this.#refreshing;
  }

  /** One call at a time. False where nothing was written, because one of the tracks, or the journal, had changed. */
  async append(users: Uneventful[]): Promise<boolean> {
    const head = this.#head;
    if (this.#isStale || !head) return false;
    // A track can be ahead of the head if it was in another partition, in a queue that has since been made anew.
    let sequence = Math.max(head.value.sequence, ...users.map(({ trackRow }) => trackRow.value.appliedSequence ?? 0));
    const entries: JournalEntry[] = [];
    for (const { trackRow, fixes } of users) for (const fix of fixes) entries.push([trackRow.owner, ++sequence, fix]);
    let isWritten = false;
    try {
      isWritten = await this.#database.tryTransaction(async (transaction) => {
        for (const { trackRow } of users) transaction.assume(tracks, trackRow);
        transaction.assume(journalHeads, head);
        const newHead = await transaction.replace(journalHeads, head, { sequence });
        const id = appendId(this.#partition, sequence);
        await transaction.put(journalAppends, SYSTEM, id, { entries: JSON.stringify(entries) });
        transaction.afterCommit(() => {
          this.#remember(newHead, entries);
          for (const user of users) (this.#lags.get(user.trackRow.owner) as Lag).last = user;
        });
      });
    } finally {
      this.#isStale = !isWritten;
    }
    return isWritten;
  }

  /** Call once the user's entries up to the last of these are stored elsewhere. */
  release(userId: string, entries: JournalEntry[]): void {
    const lag = this.#lags.get(userId);
    if (!lag) return;
    lag.entries = lag.entries.filter(([, sequence]) => sequence > (entries.at(-1)?.[1] ?? 0));
    lag.last = undefined;
    if (lag.entries.length === 0) this.#lags.delete(userId);
  }

  /** Removes the appends that no track needs any more. */
  async trim(): Promise<void> {
    const [oldest] = this.#lags.values();
    const upTo = oldest ? oldest.firstSequence - 1 : (this.#head?.value.sequence ?? 0);
    if (upTo <= this.#trimmedTo) return;
    await this.#database.removeWhere(journalAppends, SYSTEM, appendsBetween(this.#partition, 0, upTo));
    this.#trimmedTo = upTo;
  }

  async #readNewer(): Promise<void> {
    const head = await this.#database.row(journalHeads, SYSTEM, String(this.#partition));
    const [known, last] = [this.#head?.value.sequence ?? 0, head?.value.sequence ?? 0];
    const newer = last > known ? await readEntries(this.#database, appendsBetween(this.#partition, known, last)) : [];
    this.#remember(head, newer);
    this.#isStale = false;
  }

  #remember(head: Row<{ sequence: number }> | undefined, entries: JournalEntry[]): void {
    this.#head = head;
    for (const entry of entries) {
      const [userId, firstSequence] = entry;
      const lag = this.#lags.get(userId);
      if (lag) {
        lag.entries.push(entry);
        lag.last = undefined;
      } else {
        this.#lags.set(userId, { entries: [entry], firstSequence, last: undefined });
      }
    }
  }
}
