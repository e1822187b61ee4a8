import pLimit, { type LimitFunction } from 'p-limit';

const lines = new Map<string, { limit: LimitFunction; length: number }>();

/** Runs `work` once all earlier work under the same key has ended, in this process. */
export async function oneAtATime<Result>(key: string, work: () => Result | PromiseLike<Result>): Promise<Result> {
  const line = lines.get(key) ?? { limit: pLimit(1), length: 0 };
  lines.set(key, line);
  line.length++;
  try {
    return await line.limit(work);
  } finally {
    if (--line.length === 0) lines.delete(key);
  }
}
