import { setTimeout as sleep } from 'node:timers/promises';
import type { Consumer, Message } from '@sojourn/queue/port';
import { MAX_BATCH_BYTES } from '@sojourn/queue/settings';

/** With fewer messages than this, traffic is light, and the next fix is taken the moment that it comes. */
const BUSY_MESSAGES = 16;
const REST_MS = 15;
/** Each rest with crowds earns one without, up to this many. So a brief crowd costs little, and a brief gap ends nothing. */
const MOST_CALM_RESTS = 6;
const LONGEST_REST_MS = 2000;

function isFullBatch(messages: Message[], max: number): boolean {
  return messages.length >= max || messages.reduce((sum, { body }) => sum + body.length, 0) >= MAX_BATCH_BYTES;
}

/**
 * Lets batches gather under load, as a larger one costs less for each fix. While uploads keep arriving in crowds at a
 * collector in this process, it gives way to them for up to two seconds. It never rests while behind.
 */
export function paced(consumer: Consumer, crowds: () => number): Consumer {
  let isBusy = false;
  let calmRests = 0;

  async function rest(signal: AbortSignal): Promise<void> {
    const endsAt = performance.now() + LONGEST_REST_MS;
    do {
      const before = crowds();
      await sleep(REST_MS);
      // One crowd may only have gathered during a pause of the event loop.
      calmRests = crowds() - before >= 2 ? Math.min(MOST_CALM_RESTS, calmRests + 1) : Math.max(0, calmRests - 1);
    } while (calmRests > 0 && !signal.aborted && performance.now() < endsAt);
  }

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
