import { SECOND } from '@sojourn/core/time';
import type { Platform } from '@sojourn/platform';
import { repeat, type Stoppable } from '@sojourn/runtime/repeat';
import type { CollectorUptime, Timer } from '@sojourn/tracking';
import { publishInputs, timersOf, tracks, upkeepDueAt } from '@sojourn/tracking';
import { LRUCache } from 'lru-cache';
import type { Processor } from './processor.ts';

const SWEEP_EVERY_MS = SECOND;
const MOST_AT_ONCE = 5000;
/** A wake-up that is still queued behind a backlog is not sent again for this long. */
const RESEND_AFTER_MS = 30 * SECOND;
/**
 * Backoff for each due row that needed no wake-up. During a backlog such rows stay due, and rereading them adds load.
 */
const BACKOFF_MS_PER_SKIPPED_ROW = 2;

interface Wake {
  userId: string;
  /** The version of the track that is due, or the time of a journaled timer. */
  cause: number;
}

function keyOf({ userId, cause }: Wake): string {
  return `${userId} ${cause}`;
}

/**
 * Turns due timers into wake-ups. They go through the user's partition, behind the fixes already received, so that a
 * timer never overtakes the fix that would cancel it.
 */
export function startTimers(
  platform: Platform,
  uptime: CollectorUptime,
  partitionsBeingRead: () => number[],
  processor: Pick<Processor, 'dueTimers'>,
): Stoppable {
  const { store, log } = platform;
  const sent = new LRUCache<string, true>({ max: 4 * MOST_AT_ONCE, ttl: RESEND_AFTER_MS });
  const isUnsent = (wake: Wake): boolean => !sent.has(keyOf(wake));
  let backoffUntil = 0;

  return repeat({ name: 'Firing timers', everyMs: SWEEP_EVERY_MS, log }, async () => {
    const partitions = partitionsBeingRead();
    if (partitions.length === 0 || performance.now() < backoffUntil) return;
    const at = platform.clock.now();
    const due = await store.due(tracks, { upTo: at, where: { partition: { in: partitions } }, limit: MOST_AT_ONCE });
    const journaled = processor.dueTimers(at).slice(0, MOST_AT_ONCE);
    if (due.length + journaled.length > 0) await uptime.refresh(store);
    const fires = (timer: Timer): boolean => uptime.firesAt(timer, at) !== undefined;
    const ofTracks = due
      .filter(({ value }) => timersOf(value).some(fires) || upkeepDueAt(value) <= at)
      .map(({ owner, version }) => ({ userId: owner, cause: version }))
      .filter(isUnsent);
    backoffUntil = performance.now() + (due.length - ofTracks.length) * BACKOFF_MS_PER_SKIPPED_ROW;
    // The journal does not say when a timer was set. One that must wait longer is stored by this wake-up, and not fired.
    const ofJournal = journaled
      .filter(({ wakeAt }) => fires({ wakeAt, setAt: wakeAt }))
      .map(({ userId, wakeAt }) => ({ userId, cause: wakeAt }))
      .filter(isUnsent);
    const wakes = [...ofTracks, ...ofJournal];
    await publishInputs(
      platform,
      wakes.map(({ userId }) => [userId, { kind: 'wake', at }]),
    );
    for (const wake of wakes) sent.set(keyOf(wake), true);
  });
}
