import type { Fix } from '@sojourn/core/fix';
import type { TimeRange } from '@sojourn/core/time';
import { MAX_BODY_BYTES, type OutgoingMessage } from '@sojourn/queue/port';
import { groupBy } from '@sojourn/runtime/collections';
import { gathered } from '@sojourn/runtime/gather';
import { type PackedFix, packFix } from '../history/packed-fix.ts';
import { type Platform, perPlatform } from '../platform.ts';

export type Command =
  /** `timer` says that the decision's own timer is due; without it, the track is only tidied. */
  | { kind: 'wake'; at: number; timer: boolean }
  | { kind: 'erase'; range: TimeRange }
  | { kind: 'trial'; id: string; placeId: string; fixes: PackedFix[] };

/** One thing for the processor to do, in its turn among that user's others. */
export type QueuedInput = [userId: string, input: PackedFix | Command];

const MAX_INPUTS_A_PUBLISH = 5000;
/** So many gather for one publish only when they come about as fast as they can be taken. */
const CROWD = 64;

/** FNV-1a. Stored tracks and queued messages depend on it never changing. */
export function partitionOf(userId: string, partitions: number): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < userId.length; i++) hash = Math.imul(hash ^ userId.charCodeAt(i), 0x01000193);
  return (hash >>> 0) % partitions;
}

function bodiesOf<Item>(items: Item[], toJson: (items: Item[]) => string): string[] {
  const body = toJson(items);
  if (items.length === 1 || Buffer.byteLength(body) <= MAX_BODY_BYTES) return [body];
  const half = items.length >> 1;
  return [...bodiesOf(items.slice(0, half), toJson), ...bodiesOf(items.slice(half), toJson)];
}

/** Packs items that start with a user's id into as few messages as hold one partition each, keeping their order. */
export function messagesByPartition<Item extends [string, ...unknown[]]>(
  items: Item[],
  partitions: number,
  toJson: (items: Item[]) => string = JSON.stringify,
): OutgoingMessage[] {
  return [...groupBy(items, ([userId]) => partitionOf(userId, partitions))].flatMap(([partition, group]) =>
    bodiesOf(group, toJson).map((body) => ({ partition, body })),
  );
}

const tallyOf = perPlatform(() => ({ crowds: 0 }));

const publisherOf = perPlatform((platform) =>
  gathered<QueuedInput, never>(async (inputs) => {
    if (inputs.length >= CROWD) tallyOf(platform).crowds++;
    await platform.queue.publish('inputs', messagesByPartition(inputs, platform.queue.partitions));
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

/** Starts on the inputs given so far, for a caller who knows that no more are about to come. */
export function flushInputs(platform: Platform): void {
  publisherOf(platform).flush();
}

/** How many messages are queued, or 0 once all that were published by `time` are finished with. */
export async function backlogFrom({ queue }: Platform, time: number): Promise<number> {
  const { messages, oldestPublishedAt } = await queue.backlog('inputs');
  return oldestPublishedAt === null || oldestPublishedAt > time ? 0 : messages;
}

export function publishFixes(platform: Platform, userId: string, fixes: Fix[]): Promise<unknown> {
  return publishInputs(
    platform,
    fixes.map((fix) => [userId, packFix(fix)]),
  );
}
