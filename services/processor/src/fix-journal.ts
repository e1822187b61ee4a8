import type { Platform } from '@sojourn/platform';
import { groupBy } from '@sojourn/runtime/collections';
import { gauge } from '@sojourn/runtime/metrics';
import { allFinished } from '@sojourn/runtime/promises';
import type { JournalEntry, PackedFix, QueuedInput } from '@sojourn/tracking';
import { decideUneventful, packFix, partitionOf, unpackFix } from '@sojourn/tracking';
import { PartitionJournal, type Uneventful } from './partition-journal.ts';
import type { LoadedUser } from './user-cache.ts';

/** Bounds what a reader must decide again. This many fixes also share the cost of writing their track. */
const MOST_ENTRIES_A_USER = 32;
/** Below this rate of fixes, every track is written within a second. Above it, each write takes in more fixes. */
const FLUSHES_A_SECOND = 500;
/** More are flushed where that is needed to reach everyone in this many rounds. */
const MOST_ROUNDS = 300;

const laggingTracks = gauge('tracks_behind_journal', 'Users whose newest fixes are only in the fix journal.');

/**
 * Most fixes change nothing that anyone must hear of. They are appended to their partition's journal, many users' in one
 * row, and each track is written later, for several fixes at once.
 */
export class FixJournal {
  readonly #platform: Platform;
  readonly #partitions = new Map<number, PartitionJournal>();

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  /** Call before reading these partitions. It loads what their last owners left. */
  async takeOver(partitions: number[]): Promise<void> {
    for (const held of this.#partitions.keys()) if (!partitions.includes(held)) this.#partitions.delete(held);
    await allFinished(partitions.map((partition) => this.#open(partition).takeOver()));
  }

  /** Undefined unless all of a user's inputs are uneventful fixes, and there is room for them. */
  decide(cached: LoadedUser | undefined, inputs: QueuedInput[]): Uneventful | undefined {
    try {
      return this.#decide(cached, inputs);
    } catch {
      // The user's own transaction meets the same fault, and sets aside only their inputs.
      return undefined;
    }
  }

  /** One call at a time. Gives the users whose fixes may not have been appended, for whatever reason. */
  async append(users: Uneventful[]): Promise<string[]> {
    const byPartition = groupBy(users, ({ trackRow }) => trackRow.value.partition);
    const refused = Array.from(byPartition, async ([partition, own]) => {
      const isWritten = await this.#open(partition)
        .append(own)
        .catch((err) => this.#platform.log.warn({ err }, 'An append to the fix journal failed'));
      return isWritten ? [] : own.map(({ trackRow }) => trackRow.owner);
    });
    return (await Promise.all(refused)).flat();
  }

  async entriesOf(userId: string): Promise<JournalEntry[]> {
    const journal = this.#ofUser(userId);
    await journal.refresh();
    return journal.lagOf(userId)?.entries.slice() ?? [];
  }

  release(userId: string, entries: JournalEntry[]): void {
    this.#ofUser(userId).release(userId, entries);
  }

  /** The users whose tracks should be written in this second. */
  dueForFlush(): string[] {
    const journals = [...this.#partitions.values()];
    const lagging = journals.reduce((sum, { laggingUsers }) => sum + laggingUsers, 0);
    laggingTracks.set(lagging);
    const share = Math.max(FLUSHES_A_SECOND / lagging, 1 / MOST_ROUNDS);
    return journals.flatMap((journal) => journal.oldest(share * journal.laggingUsers));
  }

  async trim(): Promise<void> {
    await allFinished([...this.#partitions.values()].map((journal) => journal.trim()));
  }

  #decide(cached: LoadedUser | undefined, inputs: QueuedInput[]): Uneventful | undefined {
    if (!cached?.trackRow || cached.userRow.value.suspended) return undefined;
    const { trackRow, rules } = cached;
    const lag = this.#partitions.get(trackRow.value.partition)?.lagOf(trackRow.owner);
    if ((lag?.entries.length ?? 0) + inputs.length > MOST_ENTRIES_A_USER) return undefined;
    if (lag && lag.last?.trackRow !== trackRow) return undefined;
    let { state } = lag?.last ?? trackRow.value;
    const fixes: PackedFix[] = [];
    for (const [, input] of inputs) {
      const outcome = Array.isArray(input) && decideUneventful(trackRow.value, state, rules, unpackFix(input));
      if (!outcome) return undefined;
      state = outcome.state;
      fixes.push(packFix(outcome.kept));
    }
    return { trackRow, fixes, state };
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
