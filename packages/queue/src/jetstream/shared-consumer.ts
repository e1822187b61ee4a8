import type { Consumer, Message } from '../port.ts';
import { MAX_BATCH_BYTES } from '../settings.ts';
import type { Link } from './link.ts';
import { type Delivery, pull } from './pull.ts';
import { type Durable, durableInfo, removeDurable, streamState } from './streams.ts';
import { Unacked } from './unacked.ts';

const CHECKS_A_LEASE = 3;

/** The sequence of the stream's first message, if the consumer has moved past it though it is still stored. */
async function passedOver(link: Link, durable: Durable): Promise<number | undefined> {
  const { num_ack_pending, delivered, ack_floor } = await durableInfo(link, durable);
  const { messages, first_seq } = await streamState(link, durable.stream);
  const done = num_ack_pending > 0 ? ack_floor : delivered;
  return messages > 0 && first_seq <= done.stream_seq ? first_seq : undefined;
}

/**
 * After a crash or a full disk, NATS can leave the consumer past messages that the stream still holds, where nobody
 * would ever get them. This gives a check that can be called at any rate, and replaces such a consumer.
 */
function strandingCheck(link: Link, durable: Durable): () => Promise<void> {
  let checkedAt = performance.now();
  let suspect: number | undefined;
  return async () => {
    if (performance.now() - checkedAt < durable.leaseMs / CHECKS_A_LEASE) return;
    const before = suspect;
    suspect = await passedOver(link, durable);
    checkedAt = performance.now();
    // A message that was just acked can look the same for a moment.
    if (suspect === undefined || suspect !== before) return;
    suspect = undefined;
    await removeDurable(link, durable);
    await durableInfo(link, durable);
  };
}

/** It fetches nothing ahead, so a busy worker never sits on messages that an idle one could handle. */
export async function sharedConsumer(link: Link, durable: Durable): Promise<Consumer> {
  await durableInfo(link, durable);
  const unacked = new Unacked(link);
  const startOverIfStranded = strandingCheck(link, durable);

  async function take(max: number, signal: AbortSignal): Promise<Message[]> {
    const taken = new Map<number, Message>();
    const receive = (delivery: Delivery): void => {
      unacked.add(delivery);
      taken.set(delivery.message.sequence, delivery.message);
    };
    // A waiting request stays open until it is filled, so it asks for just one.
    for (let wait = false; taken.size === 0 && !signal.aborted; wait = true) {
      await startOverIfStranded();
      const request = { ...durable, batch: wait ? 1 : max, maxBytes: MAX_BATCH_BYTES, wait, signal };
      await pull(link, request, receive).catch(async () => {
        // This fails in an outage, and makes the consumer again if it is gone.
        if (taken.size === 0) await durableInfo(link, durable);
      });
    }
    return [...taken.values()];
  }

  return {
    take,
    ack: (messages) => unacked.ack(messages),
    extend: (messages) => unacked.extend(messages),
    async close() {
      unacked.close();
      if (unacked.messages.length === 0) return;
      // An info request clears abandoned pulls. If a released message went to one, NATS 2.9 would redeliver another
      // message.
      await durableInfo(link, durable);
      await unacked.release();
    },
  };
}
