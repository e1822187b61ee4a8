import { setTimeout as sleep } from 'node:timers/promises';
import type { Consumer, Message } from '@sojourn/queue/port';
import { MAX_BATCH_BYTES } from '@sojourn/queue/settings';

/** With fewer messages than this, traffic is light, and the next fix is taken the moment that it comes. */
const BUSY_MESSAGES = 16;
const REST_MS = 15;
/** Once crowds have come, a gap must last this many rests to be their end. */
const CALM_STEPS = 3;
const LONGEST_REST_MS = 2000;

function isFullBatch(messages: Message[], max: number): boolean {
  return messages.length >= max || messages.reduce((sum, { body }) => sum + body.length, 0) >= MAX_BATCH_BYTES;
}

async function rest(crowds: () => number, signal: AbortSignal): Promise<void> {
  const endsAt = performance.now() + LONGEST_REST_MS;
  for (let stepsLeft = 1; stepsLeft > 0 && !signal.aborted && performance.now() < endsAt; ) {
    const before = crowds();
    await sleep(REST_MS);
    // One crowd may only have gathered during a pause of the event loop.
    stepsLeft = crowds() - before >= 2 ? CALM_STEPS : stepsLeft - 1;
  }
}

/**
 * Lets batches gather under load, as a larger one costs less for each fix. While uploads keep arriving in crowds at a
 * collector in this process, it gives way to them for up to two seconds. It never rests while behind.
 */
export function paced(consumer: Consumer, crowds: () => number): Consumer {
  let isBusy = false;
  return {
    async take(max, signal) {
      if (isBusy) await rest(crowds, signal);
      const messages = await consumer.take(max, signal);
      isBusy = messages.length >= BUSY_MESSAGES && !isFullBatch(messages, max);
      return messages;
    },
    ack: (messages) => consumer.ack(messages),
    extend: (messages) => consumer.extend(messages),
    close: () => consumer.close(),
  };
}
