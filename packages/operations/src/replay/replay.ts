import type { Rules } from '@sojourn/core/detection';
import { MINUTE } from '@sojourn/core/time';
import type { Platform } from '@sojourn/platform';
import type { RetainedLog } from '@sojourn/queue';
import type { SealedRecord } from '@sojourn/tracking';
import { checkpointEveryMs, partitionOf } from '@sojourn/tracking';
import { type UserEvent, UserReplay } from './user-replay.ts';

/** Allows for machines' clocks, and for records that waited out an outage before they were appended. */
const CLOCK_SLACK_MS = 10 * MINUTE;

/** Times are those at which the processor worked. Each bound is inclusive. */
export interface ReplayWindow {
  userId?: string;
  from?: number;
  to?: number;
  fromSequence?: number;
  toSequence?: number;
}

/** `sequence` is absent for what is found at the end. */
export type ReplayEvent = UserEvent & { userId: string; rules: Rules; sequence?: number };

async function timeOfSequence(log: RetainedLog, fromSequence: number): Promise<number | undefined> {
  for await (const [first] of log.read({ fromSequence })) return first?.publishedAt;
  return undefined;
}

async function* replayPartition(
  { store, clock, queue }: Pick<Platform, 'store' | 'clock' | 'queue'>,
  partition: number,
  window: Required<Omit<ReplayWindow, 'userId'>> & { userId?: string; opensAt: number; endAt: number },
): AsyncGenerator<ReplayEvent> {
  const replays = new Map<string, UserReplay | undefined>();
  const fromTime = Math.max(0, window.opensAt - checkpointEveryMs(queue.log) - CLOCK_SLACK_MS);
  reading: for await (const messages of queue.log.read({ partition, fromTime })) {
    for (const { body, sequence, publishedAt } of messages) {
      if (sequence > window.toSequence || publishedAt > window.to + CLOCK_SLACK_MS) break reading;
      if (window.userId && !body.includes(window.userId)) continue;
      for (const sealed of JSON.parse(body) as SealedRecord[]) {
        const [userId] = sealed;
        if (userId !== (window.userId ?? userId)) continue;
        if (!replays.has(userId)) replays.set(userId, await UserReplay.load({ store, clock }, userId));
        const replay = replays.get(userId);
        const record = replay?.open(sealed);
        if (!replay || !record) continue;
        const [, at] = record;
        if (at > window.to) continue;
        const events = await replay.take(record, at >= window.from && sequence >= window.fromSequence, window.opensAt);
        for (const event of events) yield { ...event, userId, rules: replay.rules, sequence };
      }
    }
  }
  for (const [userId, replay] of replays) {
    if (replay) for (const event of await replay.finish(window.endAt)) yield { ...event, userId, rules: replay.rules };
  }
}

/**
 * Runs the retained log through today's decision, and tells each step and each difference from what was recorded.
 * It goes a partition at a time, so memory holds only that partition's users.
 */
export async function* replayLog(platform: Platform, window: ReplayWindow): AsyncGenerator<ReplayEvent> {
  const { log, partitions } = platform.queue;
  const { userId, from = 0, to = Infinity, fromSequence = 0, toSequence = Infinity } = window;
  const opensAt = fromSequence > 0 ? await timeOfSequence(log, fromSequence) : from;
  if (opensAt === undefined) return;
  const closesAt = window.toSequence === undefined ? undefined : await timeOfSequence(log, toSequence);
  const bounds = {
    userId,
    from,
    to,
    fromSequence,
    toSequence,
    opensAt: Math.max(opensAt, from),
    endAt: Math.min(to, closesAt ?? platform.clock.now()),
  };
  const wanted = userId ? [partitionOf(userId, partitions)] : Array(partitions).keys();
  for (const partition of wanted) yield* replayPartition(platform, partition, bounds);
}
