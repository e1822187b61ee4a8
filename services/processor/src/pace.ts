import { setTimeout as sleep } from 'node:timers/promises';
import type { Consumer, Message } from '@sojourn/queue/port';
import { MAX_BATCH_BYTES } from '@sojourn/queue/settings';

/** With fewer messages than this, traffic is light, and the next fix is taken the moment that it comes. */
const BUSY_MESSAGES = 16;
const REST_MS = 15;
const SATURATED = 0.7;
const LONGEST_REST_MS = 1000;

function isFullBatch(messages: Message[], max: number): boolean {
  return messages.length >= max || messages.reduce((sum, { body }) => sum + body.length, 0) >= MAX_BATCH_BYTES;
}

async function rest(signal: AbortSignal): Promise<void> {
  const endsAt = performance.now() + LONGEST_REST_MS;
  while (!signal.aborted && performance.now() < endsAt) {
    const before = performance.eventLoopUtilization();
    await sleep(REST_MS);
    if (performance.eventLoopUtilization(before).utilization < SATURATED) return;
  }
}

/**
 * Lets batches gather under load, as a larger one costs less for each fix. While something else saturates this
 * process, such as a collector answering phones, it gives way for up to a second. It never rests while behind.
 */
export function paced(consumer: Consumer): Consumer {
  let isBusy = false;
  return {
    async take(max, signal) {
      if (isBusy) await rest(signal);
      const messages = await consumer.take(max, signal);
      isBusy = messages.length >= BUSY_MESSAGES && !isFullBatch(messages, max);
      return messages;
    },
    ack: (messages) => consumer.ack(messages),
    extend: (messages) => consumer.extend(messages),
    close: () => consumer.close(),
  };
}
