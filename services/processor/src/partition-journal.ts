import type { TrackState } from '@sojourn/core/detection';
import { batched } from '@sojourn/runtime/batched';
import type { Database, Row } from '@sojourn/store';
import { SYSTEM } from '@sojourn/store';
import type { JournalEntry, PackedFix, Track } from '@sojourn/tracking';
import { appendId, appendsBetween, journalAppends, journalHeads, readEntries, tracks } from '@sojourn/tracking';
import pLimit from 'p-limit';

const MOST_USERS_AN_APPEND = 500;

/** One user's uneventful fixes, and the state that they lead to from the track and its earlier entries. */
export interface Append {
  trackRow: Row<Track>;
  earlierEntries: number;
  fixes: PackedFix[];
  state: TrackState;
}

/** What the journal holds of a user whose track is behind it. */
export interface Lag {
  entries: JournalEntry[];
  /** No entry has a lower sequence. */
  firstSequence: number;
  /** The state after the entries, where this process decided them all, starting from this version of the track. */
  decided?: { state: TrackState; trackVersion: number };
}

/** Writes one partition's journal, and keeps in memory the entries that have not yet reached their tracks. */
export class PartitionJournal {
  readonly #database: Database;
  readonly #partition: number;
  /** In order of `firstSequence`. */
  readonly #lags = new Map<string, Lag>();
  readonly #oneAtATime = pLimit(1);
  readonly #append = batched(async (appends: Append[]) => {
    const isWritten = await this.#oneAtATime(() => this.#write(appends));
    return appends.map(() => isWritten);
  }, MOST_USERS_AN_APPEND);
  #head: Row<{ sequence: number }> | undefined;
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

  /** False where nothing was written, because a track among the concurrent appends, or the journal, had changed. */
  async append(append: Append): Promise<boolean> {
    const [isWritten = false] = await this.#append([append]);
    return isWritten;
  }

  /** Rewrites the head, so that an append which the last owner still has in hand fails, and reads what it left. */
  takeOver(): Promise<void> {
    return this.#oneAtATime(async () => {
      await this.#database.update(journalHeads, SYSTEM, String(this.#partition), (head) => head ?? { sequence: 0 });
      await this.#readNewer();
    });
  }

  /** Call once the user's entries up to the last of these are stored elsewhere. */
  release(userId: string, entries: JournalEntry[]): void {
    const lag = this.#lags.get(userId);
    if (!lag) return;
    lag.entries = lag.entries.filter(([, sequence]) => sequence > (entries.at(-1)?.[1] ?? 0));
    lag.decided = undefined;
    if (lag.entries.length === 0) this.#lags.delete(userId);
  }

  /** Removes the appends that no track needs any more. */
  async trim(): Promise<void> {
    const [oldest] = this.#lags.values();
    const upTo = oldest ? oldest.firstSequence - 1 : this.#lastSequence;
    if (upTo <= this.#trimmedTo) return;
    await this.#database.removeWhere(journalAppends, SYSTEM, appendsBetween(this.#partition, 0, upTo));
    this.#trimmedTo = upTo;
  }

  get #lastSequence(): number {
    return this.#head?.value.sequence ?? 0;
  }

  async #write(appends: Append[]): Promise<boolean> {
    const isOvertaken = ({ trackRow, earlierEntries }: Append): boolean =>
      (this.#lags.get(trackRow.owner)?.entries.length ?? 0) !== earlierEntries;
    if (appends.some(isOvertaken)) return false;
    const headId = String(this.#partition);
    const entries: JournalEntry[] = [];
    // A track can be ahead of the head if it was in another partition, in a queue that has since been made anew.
    let sequence = Math.max(this.#lastSequence, ...appends.map(({ trackRow }) => trackRow.value.appliedSequence ?? 0));
    for (const { trackRow, fixes } of appends) for (const fix of fixes) entries.push([trackRow.owner, ++sequence, fix]);
    const isWritten = await this.#database.tryTransaction(async (transaction) => {
      for (const { trackRow } of appends) transaction.assume(tracks, trackRow);
      transaction.assume(journalHeads, this.#head ?? { owner: SYSTEM, id: headId });
      await transaction.put(journalHeads, SYSTEM, headId, { sequence });
      const id = appendId(this.#partition, sequence);
      await transaction.put(journalAppends, SYSTEM, id, { entries: JSON.stringify(entries) });
      transaction.afterCommit(() => {
        this.#head = transaction.peek(journalHeads, SYSTEM, headId);
        this.#remember(entries);
        for (const { trackRow, state } of appends) {
          (this.#lags.get(trackRow.owner) as Lag).decided = { state, trackVersion: trackRow.version };
        }
      });
    });
    if (!isWritten) await this.#readNewer();
    return isWritten;
  }

  async #readNewer(): Promise<void> {
    const head = await this.#database.row(journalHeads, SYSTEM, String(this.#partition));
    if (head?.version === this.#head?.version) return;
    const newer = appendsBetween(this.#partition, this.#lastSequence, head?.value.sequence);
    this.#remember(await readEntries(this.#database, newer));
    this.#head = head;
  }

  #remember(entries: JournalEntry[]): void {
    for (const entry of entries) {
      const [userId, sequence] = entry;
      const lag = this.#lags.get(userId);
      if (lag) {
        lag.entries.push(entry);
        lag.decided = undefined;
      } else {
        this.#lags.set(userId, { entries: [entry], firstSequence: sequence, decided: undefined });
      }
    }
  }
}
