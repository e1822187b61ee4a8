import { MAX_BODY_BYTES, type OutgoingMessage } from '@sojourn/queue';
import { groupBy } from '@sojourn/runtime/collections';

/** FNV-1a. Stored tracks and queued messages depend on it never changing. */
export function partitionOf(userId: string, partitions: number): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < userId.length; i++) hash = Math.imul(hash ^ userId.charCodeAt(i), 0x01000193);
  return (hash >>> 0) % partitions;
}

function bodiesOf<Item>(items: Item[]): string[] {
  const body = JSON.stringify(items);
  if (items.length === 1 || Buffer.byteLength(body) <= MAX_BODY_BYTES) return [body];
  const half = items.length >> 1;
  return [...bodiesOf(items.slice(0, half)), ...bodiesOf(items.slice(half))];
}

/** Packs items that start with a user's id into as few messages as hold one partition each, keeping their order. */
export function messagesByPartition<Item extends [string, ...unknown[]]>(
  items: Item[],
  partitions: number,
): OutgoingMessage[] {
  const messages: OutgoingMessage[] = [];
  for (const [partition, group] of groupBy(items, ([userId]) => partitionOf(userId, partitions))) {
    for (const body of bodiesOf(group)) messages.push({ partition, body });
  }
  return messages;
}
