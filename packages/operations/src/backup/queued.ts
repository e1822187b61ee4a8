import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '@sojourn/core/time';
import type { Platform, StoreAndClock } from '@sojourn/platform';
import { isRunning, readPresences } from '@sojourn/platform';
import { backlogFrom, maskedInputs, parseInputs } from '@sojourn/tracking';
import type { Line } from './file.ts';

const LONGEST_WAIT_MS = 60 * SECOND;
const POLL_MS = 200;
const TAKE_TIMEOUT_MS = 5 * SECOND;
const MESSAGES_AT_ONCE = 1000;

async function isProcessorRunning({ store, clock }: StoreAndClock): Promise<boolean> {
  const now = clock.now();
  return (await readPresences(store)).some((one) => one.services.includes('processor') && isRunning(one, now));
}

/** Nothing is acked, so the next processor still gets it all. */
async function* copyInputs(
  { queue, store }: Pick<Platform, 'queue' | 'store'>,
  count: number,
): AsyncGenerator<Line, number> {
  const consumer = await queue.consumePartitions();
  let left = count;
  let unmaskable = 0;
  try {
    await consumer.assign([...Array(queue.partitions).keys()]);
    while (left > 0) {
      const messages = await consumer.take(MESSAGES_AT_ONCE, AbortSignal.timeout(TAKE_TIMEOUT_MS));
      if (messages.length === 0) break;
      left -= messages.length;
      // The queue still holds the fixes of accounts that were deleted, and perhaps a message that cannot be read.
      const inputs = messages.flatMap(({ body }) => parseInputs(body) ?? []);
      const masked = await maskedInputs(store, inputs);
      unmaskable += masked.leftOut;
      yield { kind: 'inputs', inputs: masked.inputs };
    }
  } finally {
    await consumer.close();
  }
  return Math.max(0, left) + unmaskable;
}

/**
 * Phones have dropped the fixes that are still queued. So this waits for the processor to finish with those that came
 * before it, or copies them where none is running. It returns how many messages it had to leave out.
 */
export async function* secureQueuedInputs(platform: Platform): AsyncGenerator<Line, number> {
  const [startedAt, giveUpAt] = [platform.clock.now(), performance.now() + LONGEST_WAIT_MS];
  for (;;) {
    const messages = await backlogFrom(platform, startedAt);
    if (messages === 0) return 0;
    if (!(await isProcessorRunning(platform))) return yield* copyInputs(platform, messages);
    if (performance.now() > giveUpAt) return messages;
    await sleep(POLL_MS);
  }
}
