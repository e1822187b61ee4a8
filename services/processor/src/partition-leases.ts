import { CLOCK_SKEW_MS } from '@sojourn/core/time';
import type { Platform } from '@sojourn/platform';
import { type Assignment, assignments } from '@sojourn/platform';
import type { Worker } from '@sojourn/queue';
import { repeat, type Stoppable } from '@sojourn/runtime/repeat';
import { SYSTEM } from '@sojourn/store';
import { fairShare, LEASE_MS, leave, partitionsOf, release, renew } from './rebalance.ts';

const RENEW_EVERY_MS = LEASE_MS / 5;
const ROW = 'inputs';

/** Makes the processor read just these partitions. */
type Read = (partitions: number[]) => Promise<void>;

/**
 * Keeps this processor reading its fair share of the partitions. Leases only keep each user's fixes in order, through
 * `holdsLease`. Duplicate check-ins are prevented by the store's version checks, with or without a lease.
 */
export class PartitionLeases {
  reading: number[] = [];
  readonly #platform: Platform;
  readonly #self: string;
  #renewal: Stoppable | undefined;
  #renewedAt = 0;
  /** Counts lapses of the lease. After one, reading restarts from the unacked messages, even on the same partitions. */
  #lapses = 0;
  #lapsesHandled = 0;
  #isSwitching = false;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#self = platform.workerId;
  }

  /** Whether no other processor can have had a partition since this one began to read it. */
  get holdsLease(): boolean {
    const isFresh = Math.abs(this.#platform.clock.now() - this.#renewedAt) < LEASE_MS - CLOCK_SKEW_MS;
    return isFresh && this.#lapsesHandled === this.#lapses;
  }

  start(worker: Worker, read: Read): void {
    const { log } = this.#platform;
    this.#renewal = repeat({ name: 'Leasing partitions', everyMs: RENEW_EVERY_MS, log }, async () => {
      const assignment = await this.#renew();
      if (!assignment || this.#isSwitching) return;
      const owned = partitionsOf(assignment, this.#self);
      const wanted = owned.slice(0, fairShare(assignment, this.#self));
      if (this.holdsLease && wanted.length === owned.length && wanted.join() === this.reading.join()) return;
      this.#isSwitching = true;
      const lapses = this.#lapses;
      // Not awaited: the lease must go on being renewed while a long batch finishes.
      void worker
        .whileIdle(() => this.#switchTo(wanted, lapses, read))
        .then(() => wanted.length < owned.length && this.#change((before) => release(before, this.#self, wanted)))
        .catch((err) => log.warn({ err }, 'Changing partitions failed, and will be tried again'))
        .finally(() => {
          this.#isSwitching = false;
        });
    });
  }

  /** Call once the worker has stopped, so that others can take over at once. */
  async leave(): Promise<void> {
    await this.#renewal?.stop();
    // A batch may still be running past the stop's deadline, so the lease must no longer count as held.
    this.#lapses++;
    await this.#change((assignment) => leave(assignment, this.#self)).catch((err) =>
      this.#platform.log.warn({ err }, 'The partitions will pass on when their lease ends'),
    );
  }

  async #renew(): Promise<Assignment | undefined> {
    const { store, queue } = this.#platform;
    const startedAt = this.#platform.clock.now();
    const assignment = await store.update(assignments, SYSTEM, ROW, (before) => {
      if (before?.leases[this.#self] === undefined) this.#lapses++;
      return renew(before, this.#self, queue.partitions, this.#platform.clock.now());
    });
    this.#renewedAt = startedAt;
    return assignment;
  }

  /** `lapses` is the count of lapses at the time that `wanted` was computed. */
  async #switchTo(wanted: number[], lapses: number, read: Read): Promise<void> {
    try {
      if (lapses !== this.#lapsesHandled) await read([]);
      await read(wanted);
    } catch (error) {
      this.#lapses++;
      throw error;
    }
    this.reading = wanted;
    this.#lapsesHandled = lapses;
  }

  #change(how: (assignment: Assignment) => Assignment): Promise<unknown> {
    return this.#platform.store.update(assignments, SYSTEM, ROW, (assignment) => assignment && how(assignment));
  }
}
