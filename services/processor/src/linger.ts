import { setTimeout as sleep } from 'node:timers/promises';
import type { PartitionConsumer } from '@sojourn/queue';

const LONGEST_MS = 40;
/** A quarter of a millisecond for each fix. */
const CHARACTERS_A_MS = 400;

/**
 * Spaces batches by the size of the last one. Each costs a commit for every partition, so a processor that took fixes as
 * they came would spend most of its time on those. A lone fix waits for nothing.
 */
export function lingering(consumer: PartitionConsumer): PartitionConsumer {
  let nextAt = 0;
  return {
    ...consumer,
    async take(max, signal) {
      const waitMs = nextAt - performance.now();
      if (waitMs >= 1) await sleep(waitMs);
      const batch = await consumer.take(max, signal);
      const characters = batch.reduce((sum, { body }) => sum + body.length, 0);
      nextAt = performance.now() + (batch.length < max ? Math.min(LONGEST_MS, characters / CHARACTERS_A_MS) : 0);
      return batch;
    },
  };
}
