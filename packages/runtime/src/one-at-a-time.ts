import pLimit, { type LimitFunction } from 'p-limit';

const queues = new Map<string, { limit: LimitFunction; length: number }>();

/** Runs `work` once all earlier work under the same key has ended, in this process. */
export async function oneAtATime<Result>(key: string, work: () => Result | PromiseLike<Result>): Promise<Result> {
  const queue = queues.get(key) ?? { limit: pLimit(1), length: 0 };
  queues.set(key, queue);
  queue.length++;
  try {
    return await queue.limit(work);
  } finally {
    if (--queue.length === 0) queues.delete(key);
  }
}
