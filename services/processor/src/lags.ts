import type { JournalEntry, PackedFix } from '@sojourn/tracking';
import { type Address, OffHeap } from './off-heap.ts';

/** A user's entries are a list, which is linked from the newest. */
type Link = [older: Address<Link> | null, sequence: number, fix: PackedFix, wakeAt: number | null];

/** What the journal holds of a user whose track is behind it. */
export interface Lag {
  entries: number;
  /** No entry has a lower sequence, or a higher one. */
  firstSequence: number;
  lastSequence: number;
}

export interface JournaledTimer {
  userId: string;
  wakeAt: number;
}

/** The entries of one partition's journal that have not yet reached their tracks, by user. */
export class Lags {
  /** In order of `firstSequence`. */
  readonly #byUser = new Map<string, Lag & { newest: Address<Link> | null }>();
  readonly #links = new OffHeap();
  /** By user, the timer that their newest entry leaves. */
  readonly #timers = new Map<string, number>();

  get users(): number {
    return this.#byUser.size;
  }

  get firstSequence(): number | undefined {
    const [oldest] = this.#byUser.values();
    return oldest?.firstSequence;
  }

  of(userId: string): Readonly<Lag> | undefined {
    return this.#byUser.get(userId);
  }

  /** The users who have lagged for longest. */
  oldest(count: number): string[] {
    const userIds: string[] = [];
    for (const userId of this.#byUser.keys()) if (userIds.push(userId) >= count) break;
    return userIds;
  }

  wakeAtOf(userId: string): number | null {
    return this.#timers.get(userId) ?? null;
  }

  dueTimers(upTo: number): JournaledTimer[] {
    const due: JournaledTimer[] = [];
    for (const [userId, wakeAt] of this.#timers) if (wakeAt <= upTo) due.push({ userId, wakeAt });
    return due;
  }

  /** An entry that is known already, from a read that failed halfway, adds nothing. */
  add([userId, sequence, fix, wakeAt]: JournalEntry): void {
    const lag = this.#byUser.get(userId);
    if (lag && sequence <= lag.lastSequence) return;
    if (wakeAt === null) this.#timers.delete(userId);
    else this.#timers.set(userId, wakeAt);
    const newest = this.#links.add<Link>([lag?.newest ?? null, sequence, fix, wakeAt]);
    if (lag) {
      lag.newest = newest;
      lag.lastSequence = sequence;
      lag.entries++;
    } else {
      this.#byUser.set(userId, { entries: 1, firstSequence: sequence, lastSequence: sequence, newest });
    }
  }

  entriesOf(userId: string): JournalEntry[] {
    return this.#walk(userId, false);
  }

  /** Call once the user's entries up to this sequence are stored elsewhere. */
  release(userId: string, upTo: number): void {
    const lag = this.#byUser.get(userId);
    if (!lag) return;
    const newer = this.#walk(userId, true).filter(([, sequence]) => sequence > upTo);
    if (newer.length === 0) this.#byUser.delete(userId);
    this.#timers.delete(userId);
    Object.assign(lag, { entries: 0, lastSequence: 0, newest: null });
    for (const entry of newer) this.add(entry);
  }

  #walk(userId: string, removing: boolean): JournalEntry[] {
    const entries: JournalEntry[] = [];
    for (let at = this.#byUser.get(userId)?.newest ?? null; at !== null; ) {
      const [older, sequence, fix, wakeAt]: Link = this.#links.get(at);
      entries.push([userId, sequence, fix, wakeAt]);
      if (removing) this.#links.remove(at);
      at = older;
    }
    return entries.reverse();
  }
}
