import type { Fix } from '@sojourn/core/geo/fix';
import { CLOCK_SKEW_MS, type TimeRange } from '@sojourn/core/time/time';
import { type Platform, perPlatform } from '@sojourn/operations/open';
import { MAX_BODY_BYTES } from '@sojourn/queue/port';
import { gathered } from '@sojourn/runtime/gather';
import { type PackedFix, packFix } from './history/packed-fix.ts';
import { messagesByPartition } from './partitions.ts';

export type Command =
  /** Gives the user a turn, which fires their timer if that is due. */
  | { kind: 'wake'; at: number }
  /** Removes what was still being written of a range when the user erased it. */
  | { kind: 'erase'; range: TimeRange }
  | { kind: 'trial'; id: string; placeId: string; fixes: PackedFix[] };

/** One thing for the processor to do, in its turn among that user's others. */
export type QueuedInput = [userId: string, input: PackedFix | Command];

const MAX_INPUTS_A_PUBLISH = 5000;
/** So many gather for one publish only when they come about as fast as they can be taken. */
const CROWD = 64;

const tallyOf = perPlatform(() => ({ crowds: 0, refusedBytes: 0 }));

const publisherOf = perPlatform((platform) =>
  gathered<QueuedInput, never>(async (inputs) => {
    if (inputs.length >= CROWD) tallyOf(platform).crowds++;
    const messages = messagesByPartition(inputs, platform.queue.partitions);
    await platform.queue.publish('inputs', messages).catch((error) => {
      const bytes = messages.reduce((sum, { body }) => sum + Buffer.byteLength(body), 0);
      tallyOf(platform).refusedBytes = Math.max(tallyOf(platform).refusedBytes, bytes);
      throw error;
    });
    return [];
  }, MAX_INPUTS_A_PUBLISH),
);

/** Counts the publishes of this process that held a crowd of inputs. */
export function crowdsPublished(platform: Platform): number {
  return tallyOf(platform).crowds;
}

/** Resolves once the inputs are durable. Calls made at the same time share one publish, and keep their order. */
export function publishInputs(platform: Platform, inputs: QueuedInput[]): Promise<unknown> {
  return publisherOf(platform)(inputs);
}

/** Whether the queue has refused this process's inputs, and is not known to take them again. */
export function areInputsRefused(platform: Platform): boolean {
  return tallyOf(platform).refusedBytes > 0;
}

/**
 * Finds out whether a refusal is over, for when no phone comes to try. It publishes an empty list of the size that was
 * refused, since a smaller write can succeed on a disk that is all but full.
 */
export async function recheckRefusal(platform: Platform): Promise<void> {
  const tally = tallyOf(platform);
  if (tally.refusedBytes === 0) return;
  const body = '[]'.padEnd(Math.min(tally.refusedBytes, MAX_BODY_BYTES));
  await platform.queue.publish('inputs', [{ partition: 0, body }]);
  tally.refusedBytes = 0;
}

/** Starts on the inputs given so far, for a caller who knows that no more are about to come. */
export function flushInputs(platform: Platform): void {
  publisherOf(platform).flush();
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
