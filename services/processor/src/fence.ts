import { setTimeout as sleep } from 'node:timers/promises';
import type { Message, PartitionConsumer } from '@sojourn/queue/port';

const LOOK_EVERY_MS = 50;

/**
 * Gives no messages while another processor may own them. One that wakes from a freeze would else put a user's newest
 * fix ahead of those that its successor has in hand.
 */
export function fenced(consumer: PartitionConsumer, isSoleOwner: () => boolean): PartitionConsumer {
  let taken: Message[] = [];
  return {
    async take(max, signal) {
      if (taken.length === 0) taken = await consumer.take(max, signal);
      while (!isSoleOwner() && !signal.aborted) await sleep(LOOK_EVERY_MS);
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
