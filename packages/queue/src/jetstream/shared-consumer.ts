import type { Consumer, Message } from '../port.ts';
import { MAX_BATCH_BYTES } from '../settings.ts';
import type { Link } from './link.ts';
import { type Delivery, deliveriesOf, pull, settle } from './pull.ts';
import { type Durable, durableInfo } from './streams.ts';

/**
 * After a crash or a full disk, NATS can leave the consumer past messages that the stream still holds, where nobody
 * would ever get them. A new consumer starts from the first.
 */
async function startOverIfStranded(link: Link, durable: Durable): Promise<void> {
  const { stream, name, leaseMs } = durable;
  const { num_pending, num_ack_pending, delivered } = await durableInfo(link, durable);
  if (num_pending + num_ack_pending > 0) return;
  const { messages, first_seq, first_ts } = (await link.call(() => link.manager.streams.info(stream))).state;
  if (messages === 0 || first_seq > delivered.stream_seq || Date.now() - Date.parse(first_ts) < leaseMs) return;
  await link.call(() => link.manager.consumers.delete(stream, name));
  await durableInfo(link, durable);
}

/** It fetches nothing ahead, so a busy worker never sits on messages that an idle one could handle. */
export async function sharedConsumer(link: Link, durable: Durable): Promise<Consumer> {
  const held = new Map<number, Delivery>();
  await durableInfo(link, durable);

  async function take(max: number, signal: AbortSignal): Promise<Message[]> {
    const taken = new Map<number, Message>();
    const receive = (delivery: Delivery): void => {
      held.set(delivery.message.sequence, delivery);
      taken.set(delivery.message.sequence, delivery.message);
    };
    // A waiting request stays open until it is filled, so it asks for just one.
    for (let wait = false; taken.size === 0 && !signal.aborted; wait = true) {
      const request = { ...durable, batch: wait ? 1 : max, maxBytes: MAX_BATCH_BYTES, wait, signal };
      await pull(link, request, receive).catch(async () => {
        // This fails in an outage, and makes the consumer again if it is gone.
        if (taken.size === 0) await durableInfo(link, durable);
      });
      if (wait && taken.size === 0 && !signal.aborted) await startOverIfStranded(link, durable);
    }
    return [...taken.values()];
  }

  return {
    take,
    async ack(messages) {
      await settle(link, '+ACK', deliveriesOf(held, messages));
      for (const { sequence } of messages) held.delete(sequence);
    },
    extend: (messages) => settle(link, '+WPI', deliveriesOf(held, messages)),
    async close() {
      const deliveries = [...held.values()];
      held.clear();
      if (deliveries.length === 0) return;
      // Asking clears out abandoned pulls. Offered to one of those, a released message makes NATS 2.9 repeat another.
      await durableInfo(link, durable);
      await settle(link, '-NAK', deliveries);
    },
  };
}
