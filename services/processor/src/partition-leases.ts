import type { Platform } from '@sojourn/domain/platform';
import { workerIdOf } from '@sojourn/domain/workers/presence';
import { type Assignment, assignments } from '@sojourn/domain/workers/tables';
import type { PartitionConsumer } from '@sojourn/queue/port';
import type { Worker } from '@sojourn/queue/worker';
import { repeat } from '@sojourn/runtime/repeat';
import { SYSTEM } from '@sojourn/store/table';
import { fairShare, LEASE_MS, leave, partitionsOf, release, renew } from './rebalance.ts';

const RENEW_EVERY_MS = LEASE_MS / 5;
const ROW = 'inputs';

export interface PartitionLeases {
  held(): number[];
  /** Call once the worker has stopped, so that others can take over at once. */
  leave(): Promise<void>;
}

/**
 * Keeps this processor reading its fair share of the partitions. The leases give order, not safety: a processor that
 * was frozen past its lease loses each version check instead.
 */
export function leasePartitions(platform: Platform, consumer: PartitionConsumer, worker: Worker): PartitionLeases {
  const { store, queue, log } = platform;
  const self = workerIdOf(platform);
  let held: number[] = [];
  let switching: Promise<unknown> | undefined;

  const change = (how: (assignment: Assignment) => Assignment): Promise<unknown> =>
    store.update(assignments, SYSTEM, ROW, (assignment) => assignment && how(assignment));

  async function switchTo(wanted: number[], owned: number[]): Promise<void> {
    await worker.between(() => consumer.assign(wanted));
    held = wanted;
    if (wanted.length < owned.length) await change((assignment) => release(assignment, self, wanted));
  }

  const renewal = repeat({ name: 'Leasing partitions', everyMs: RENEW_EVERY_MS, log }, async () => {
    const assignment = await store.update(assignments, SYSTEM, ROW, (before) =>
      renew(before, self, queue.partitions, Date.now()),
    );
    if (!assignment || switching) return;
    const owned = partitionsOf(assignment, self);
    const wanted = owned.slice(0, fairShare(assignment, self));
    if (wanted.length === owned.length && wanted.join() === held.join()) return;
    // Not awaited: the lease must go on being renewed while a long batch finishes.
    switching = switchTo(wanted, owned)
      .catch((err) => log.warn({ err }, 'Changing partitions failed, and will be tried again'))
      .finally(() => {
        switching = undefined;
      });
  });

  return {
    held: () => held,
    async leave() {
      await renewal.stop();
      await change((assignment) => leave(assignment, self)).catch((err) =>
        log.warn({ err }, 'The partitions will pass on when their lease ends'),
      );
    },
  };
}
