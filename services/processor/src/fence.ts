import { setTimeout as sleep } from 'node:timers/promises';
import type { Message, PartitionConsumer } from '@sojourn/queue';

const POLL_MS = 50;

/**
 * Withholds messages while the partition lease is in doubt. Otherwise a processor that wakes from a freeze could apply
 * a user's newest fix before the older ones that the new owner is still processing.
 */
export function fenced(consumer: PartitionConsumer, isSoleOwner: () => boolean): PartitionConsumer {
  let taken: Message[] = [];
  return {
    async take(max, signal) {
      if (taken.length === 0) taken = await consumer.take(max, signal);
      while (!isSoleOwner() && !signal.aborted) await sleep(POLL_MS);
      return isSoleOwner() ? taken.splice(0) : [];
    },
    assign(partitions) {
      taken = taken.filter(({ partition }) => partitions.includes(partition));
      return consumer.assign(partitions);
    },
    ack: (messages) => consumer.ack(messages),
    extend: (messages) => consumer.extend(messages),
    close: () => consumer.close(),
  };
}
