import type { TrackState } from '@sojourn/core/detection';
import { type Database, type Row, SYSTEM } from '@sojourn/store';
import type { PackedFix } from '@sojourn/tracking';
import {
  appendId,
  appendsBetween,
  journalAppends,
  journalHeads,
  lineOf,
  readAppends,
  sequenceOfLine,
  tracks,
  userOfLine,
} from '@sojourn/tracking';
import type { CachedUser } from './user-cache.ts';

/** One user's uneventful fixes, and the state that they lead to. */
export interface Uneventful {
  user: CachedUser;
  fixes: PackedFix[];
  state: TrackState;
}

/** What the journal holds of a user whose track is behind it. */
interface Lag {
  /** Their entries. As text they take a third of the memory. */
  lines: string[];
  /** No entry has a lower sequence, or a higher one. */
  firstSequence: number;
  lastSequence: number;
}

type Head = Row<{ sequence: number }>;

/** Writes one partition's journal, and keeps in memory the entries that have not yet reached their tracks. */
export class PartitionJournal {
  readonly #database: Database;
  readonly #partition: number;
  /** In order of `firstSequence`. */
  readonly #lags = new Map<string, Lag>();
  #head: Head | undefined;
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

  /**
   * One call at a time. It moves the cached tracks on. False where nothing was written, because one of the tracks, or
   * the journal, had changed.
   */
  async append(all: Uneventful[]): Promise<boolean> {
    const head = this.#head;
    if (this.#isStale || !head) return false;
    // A track can be ahead of the head if it was in another partition, in a queue that has since been made anew.
    const after = all.reduce((last, { user }) => Math.max(last, user.track.appliedSequence ?? 0), head.value.sequence);
    const lines: string[] = [];
    for (const { user, fixes } of all)
      for (const fix of fixes) lines.push(lineOf([user.id, after + lines.length + 1, fix]));
    const sequence = after + lines.length;
    let isWritten = false;
    try {
      isWritten = await this.#database.tryTransaction(async (transaction) => {
        for (const { user } of all) transaction.check(tracks, user.id, user.id, user.version);
        transaction.assume(journalHeads, head);
        const newHead = await transaction.replace(journalHeads, head, { sequence });
        await transaction.put(journalAppends, SYSTEM, appendId(this.#partition, sequence), {
          entries: lines.join('\n'),
        });
        transaction.afterCommit(() => {
          this.#head = newHead;
          this.#moveOn(all, lines, after);
        });
      });
    } finally {
      this.#isStale = !isWritten;
    }
    return isWritten;
  }

  /** Call once the user's entries up to this sequence are stored elsewhere. */
  release(userId: string, sequence: number): void {
    const lag = this.#lags.get(userId);
    if (!lag) return;
    if (lag.lastSequence <= sequence) this.#lags.delete(userId);
    else lag.lines = lag.lines.filter((line) => sequenceOfLine(line) > sequence);
  }

  /** Removes the appends that no track needs any more. */
  async trim(): Promise<void> {
    const [oldest] = this.#lags.values();
    const upTo = oldest ? oldest.firstSequence - 1 : (this.#head?.value.sequence ?? 0);
    if (upTo <= this.#trimmedTo) return;
    await this.#database.removeWhere(journalAppends, SYSTEM, appendsBetween(this.#partition, 0, upTo));
    this.#trimmedTo = upTo;
  }

  #moveOn(all: Uneventful[], lines: string[], after: number): void {
    let done = 0;
    for (const { user, fixes, state } of all) {
      for (const end = done + fixes.length; done < end; done++) this.#remember(user.id, lines[done] as string);
      user.track.state = state;
      user.track.appliedSequence = after + done;
    }
  }

  async #readNewer(): Promise<void> {
    const head = await this.#database.row(journalHeads, SYSTEM, String(this.#partition));
    const [known, last] = [this.#head?.value.sequence ?? 0, head?.value.sequence ?? 0];
    const newer = last > known ? readAppends(this.#database, appendsBetween(this.#partition, known, last)) : [];
    for await (const lines of newer) for (const line of lines) this.#remember(userOfLine(line), line);
    this.#head = head;
    this.#isStale = false;
  }

  /** An entry that is known already, from a read that failed halfway, adds nothing. */
  #remember(userId: string, line: string): void {
    const [lag, sequence] = [this.#lags.get(userId), sequenceOfLine(line)];
    if (!lag) {
      this.#lags.set(userId, { lines: [line], firstSequence: sequence, lastSequence: sequence });
    } else if (sequence > lag.lastSequence) {
      lag.lines.push(line);
      lag.lastSequence = sequence;
    }
  }
}
