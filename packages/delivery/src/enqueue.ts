import type { Post } from '@sojourn/destinations/port';
import type { Platform } from '@sojourn/platform';
import type { Queue } from '@sojourn/queue';
import { batched } from '@sojourn/runtime/batched';
import { chunksOf } from '@sojourn/runtime/collections';
import { memoize } from '@sojourn/runtime/memoize';
import type { Key } from '@sojourn/store';
import { type Delivery, type Destination, deliveries } from './tables.ts';

/** Few enough that several injectors share a burst. */
const KEYS_A_MESSAGE = 50;
const KEYS_A_PUBLISH = 5000;

const publisherOf = memoize((queue: Queue) =>
  batched(async (keys: Key[]): Promise<undefined[]> => {
    const messages = [...chunksOf(keys, KEYS_A_MESSAGE)].map((chunk) => ({
      partition: 0,
      body: JSON.stringify(chunk),
    }));
    await queue.publish('deliveries', messages);
    return [];
  }, KEYS_A_PUBLISH),
);

/** The part of the platform that storing a delivery takes. */
export interface EnqueueContext extends Pick<Platform, 'store' | 'clock' | 'queue' | 'log'> {
  /** Set where an injector is what stores it, and so needs no message. */
  ownInjector?: { offer(key: Key): void };
}

/** Only saves time: the store's due index is what guarantees that a delivery is taken up. */
export function wakeInjectors({ store, queue, log, ownInjector }: EnqueueContext, owner: string, id: string): void {
  store.afterCommit(() => {
    if (ownInjector) ownInjector.offer({ owner, id });
    else publisherOf(queue)([{ owner, id }]).catch((err) => log.warn({ err }, 'Injectors could not be woken'));
  });
}

export function newDelivery(key: string, { id, kind, name }: Destination, post: Post): Delivery {
  return {
    id: key,
    visitId: post.checkIn?.id ?? null,
    destination: { id, kind, name },
    post,
    state: 'waiting',
    reason: null,
    dueAt: post.createdAt,
    attempts: [],
    tries: 0,
  };
}

/** Does nothing where a delivery with this key is stored already. */
export async function enqueue(context: EnqueueContext, ownerId: string, delivery: Delivery): Promise<void> {
  if (await context.store.insert(deliveries, ownerId, delivery.id, delivery))
    wakeInjectors(context, ownerId, delivery.id);
}
