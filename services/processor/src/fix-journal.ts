import type { Rules } from '@sojourn/core/detection';
import type { Platform } from '@sojourn/platform';
import { batched } from '@sojourn/runtime/batched';
import { groupBy } from '@sojourn/runtime/collections';
import { gauge } from '@sojourn/runtime/metrics';
import { allFinished } from '@sojourn/runtime/promises';
import type { JournalEntry, Progress, QueuedInput } from '@sojourn/tracking';
import { decideUneventful, MOST_ENTRIES_A_USER, packFix, partitionOf, unpackFix } from '@sojourn/tracking';
import type { JournaledTimer } from './lags.ts';
import { PartitionJournal, type Uneventful } from './partition-journal.ts';
import type { CachedUser, UserCache } from './user-cache.ts';

/** Below this rate of fixes, every track is written within a second. Above it, each write takes in more fixes. */
const FLUSHES_A_SECOND = 100;
/** More are flushed where that is needed to reach everyone in this many seconds. */
const LONGEST_LAG_SECONDS = 1200;
const MOST_USERS_AN_APPEND = 5000;

const laggingTracks = gauge('tracks_behind_journal', 'Users whose newest fixes are only in the fix journal.');

/**
 * Most fixes change nothing that anyone must hear of. They are appended to their partition's journal, many users' in one
 * row, and each track is written later, for several fixes at once.
 */
export class FixJournal {
  /** Says of each user whether their fixes were appended for certain. A user must be in one call at a time. */
  readonly append = batched((all: Uneventful[]) => this.#append(all), MOST_USERS_AN_APPEND);
  readonly #platform: Platform;
  readonly #cache: UserCache;
  readonly #partitions = new Map<number, PartitionJournal>();

  constructor(platform: Platform, cache: UserCache) {
    this.#platform = platform;
    this.#cache = cache;
  }

  /** Call before reading these partitions. It loads what their last owners left. */
  async takeOver(partitions: number[]): Promise<void> {
    for (const held of this.#partitions.keys()) if (!partitions.includes(held)) this.#partitions.delete(held);
    await allFinished(partitions.map((partition) => this.#open(partition).takeOver(this.#platform.queue.partitions)));
  }

  /** Undefined unless all of a user's inputs are uneventful fixes, and there is room for them. Then append them. */
  decide(user: CachedUser, rules: Rules, inputs: QueuedInput[]): Uneventful | undefined {
    try {
      return this.#decide(user, rules, inputs);
    } catch {
      // The user's own transaction meets the same fault, and sets aside only their inputs.
      return undefined;
    }
  }

  async entriesOf(userId: string): Promise<JournalEntry[]> {
    const journal = this.#ofUser(userId);
    await journal.refresh();
    return journal.lags.entriesOf(userId);
  }

  /** Call once the user's entries up to this sequence are stored elsewhere. */
  release(userId: string, upTo: number): void {
    this.#ofUser(userId).lags.release(userId, upTo);
  }

  /** The users whose tracks should be written in this second. */
  dueForFlush(): string[] {
    const all = Array.from(this.#partitions.values(), ({ lags }) => lags);
    const lagging = all.reduce((sum, { users }) => sum + users, 0);
    laggingTracks.set(lagging);
    const share = Math.max(FLUSHES_A_SECOND / lagging, 1 / LONGEST_LAG_SECONDS);
    return all.flatMap((lags) => lags.oldest(share * lags.users));
  }

  dueTimers(upTo: number): JournaledTimer[] {
    return [...this.#partitions.values()].flatMap(({ lags }) => lags.dueTimers(upTo));
  }

  async trim(): Promise<void> {
    await allFinished([...this.#partitions.values()].map((journal) => journal.trim()));
  }

  #decide(user: CachedUser, rules: Rules, inputs: QueuedInput[]): Uneventful | undefined {
    const { id, track } = user;
    const lags = this.#partitions.get(track.partition)?.lags;
    const lag = lags?.of(id);
    if (user.isSuspended || (lag?.entries ?? 0) + inputs.length > MOST_ENTRIES_A_USER) return undefined;
    if (lag && lag.lastSequence > (track.appliedSequence ?? 0)) return undefined;
    let progress: Progress = { state: track.state, wakeAt: lags?.wakeAtOf(id) ?? null };
    const entries: JournalEntry[] = [];
    for (const [, input] of inputs) {
      const outcome = Array.isArray(input) && decideUneventful(track, progress, rules, unpackFix(input));
      if (!outcome) return undefined;
      progress = outcome;
      entries.push([id, 0, packFix(outcome.kept), outcome.wakeAt]);
    }
    this.#cache.moveOn(id, progress.state);
    return {
      userId: id,
      partition: track.partition,
      version: user.version,
      sequence: track.appliedSequence ?? 0,
      entries,
    };
  }

  async #append(all: Uneventful[]): Promise<boolean[]> {
    const written = new Set<number>();
    const appending = Array.from(
      groupBy(all, ({ partition }) => partition),
      async ([partition, own]) => {
        const isWritten = await this.#open(partition)
          .append(own)
          .catch((err) => this.#platform.log.warn({ err }, 'An append to the fix journal failed'));
        if (!isWritten) return;
        written.add(partition);
        for (const { userId, sequence } of own) this.#cache.confirm(userId, sequence);
      },
    );
    await Promise.all(appending);
    return all.map(({ partition }) => written.has(partition));
  }

  #ofUser(userId: string): PartitionJournal {
    return this.#open(partitionOf(userId, this.#platform.queue.partitions));
  }

  #open(partition: number): PartitionJournal {
    const journal = this.#partitions.get(partition) ?? new PartitionJournal(this.#platform.database, partition);
    this.#partitions.set(partition, journal);
    return journal;
  }
}
