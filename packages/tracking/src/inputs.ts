import type { Fix } from '@sojourn/core/geo';
import { CLOCK_SKEW_MS } from '@sojourn/core/time';
import type { Intake, Platform } from '@sojourn/platform';
import type { Queue } from '@sojourn/queue';
import { MAX_BODY_BYTES } from '@sojourn/queue';
import { batched } from '@sojourn/runtime/batched';
import { memoize } from '@sojourn/runtime/memoize';
import { type PackedFix, packFix } from './history/packed-fix.ts';
import { messagesByPartition } from './partitions.ts';

export type Command =
  /** Fires the user's timer if it is due. It also flushes an old tail, and applies changed rules to the timer. */
  | { kind: 'wake'; at: number }
  /** Has the user's journaled fixes written to their track. The processor gives itself this one. */
  | { kind: 'flush' }
  | { kind: 'trial'; id: string; placeId: string; fixes: PackedFix[] };

/** One item of work for the processor, which handles each user's items in order. */
export type QueuedInput = [userId: string, input: PackedFix | Command];

const MAX_INPUTS_A_PUBLISH = 5000;
const SPACING_MS = { eachCall: 1 / 3, most: 3 };

/** `refusedBytes` is the size of the largest publish that the queue has refused since it last passed a recheck. */
const troubleOf = memoize((_queue: Queue) => ({ refusedBytes: 0, overloads: 0 }));

/** Each publish costs a sync, so a busy collector lets more uploads gather for the next. A lone one waits for nothing. */
function spacingAfter(calls: number): number {
  return Math.min(SPACING_MS.most, calls * SPACING_MS.eachCall);
}

async function publishNow(queue: Queue, inputs: QueuedInput[]): Promise<never[]> {
  const messages = messagesByPartition(inputs, queue.partitions);
  await queue.publish('inputs', messages).catch((error) => {
    const bytes = messages.reduce((sum, { body }) => sum + Buffer.byteLength(body), 0);
    troubleOf(queue).refusedBytes = Math.max(troubleOf(queue).refusedBytes, bytes);
    throw error;
  });
  return [];
}

const publisherOf = memoize((queue: Queue) =>
  batched((inputs: QueuedInput[]) => publishNow(queue, inputs), MAX_INPUTS_A_PUBLISH, spacingAfter),
);

/** Resolves once the inputs are durable. Calls made at the same time share one publish, and keep their order. */
export function publishInputs({ queue }: Pick<Platform, 'queue'>, inputs: QueuedInput[]): Promise<unknown> {
  return publisherOf(queue)(inputs);
}

/** Call on turning a phone away for want of room, so that timers wait for the fixes that it keeps. */
export function noteOverload({ queue }: Pick<Platform, 'queue'>): void {
  troubleOf(queue).overloads++;
}

export function intakeOf(queue: Queue): Intake {
  const trouble = troubleOf(queue);
  return {
    isRefused: () => trouble.refusedBytes > 0,
    overloads: () => trouble.overloads,
    // Publishes an empty list padded to the refused size, since a smaller write can succeed on a nearly full disk.
    async recheck() {
      const body = '[]'.padEnd(Math.min(trouble.refusedBytes, MAX_BODY_BYTES));
      await queue.publish('inputs', [{ partition: 0, body }]);
      trouble.refusedBytes = 0;
    },
  };
}

/** How many messages are queued, or 0 once all that were published by `time` are finished with. */
export async function backlogFrom({ queue }: Platform, time: number): Promise<number> {
  const { messages, oldestPublishedAt } = await queue.backlog('inputs');
  return oldestPublishedAt === null || oldestPublishedAt > time + CLOCK_SKEW_MS ? 0 : messages;
}

export function publishFixes(platform: Platform, userId: string, fixes: Fix[]): Promise<unknown> {
  return publishInputs(
    platform,
    fixes.map((fix) => [userId, packFix(fix)]),
  );
}
