import { SECOND } from '@sojourn/core/time';
import type { Platform } from '@sojourn/platform';
import { repeat, type Stoppable } from '@sojourn/runtime/repeat';
import type { CollectorUptime } from '@sojourn/tracking';
import { publishInputs, type QueuedInput, timersOf, tracks, upkeepDueAt } from '@sojourn/tracking';
import { LRUCache } from 'lru-cache';

const SWEEP_EVERY_MS = SECOND;
const MOST_AT_ONCE = 5000;
/** A wake-up that is still queued behind a backlog is not sent again for this long. */
const RESEND_AFTER_MS = 30 * SECOND;
/**
 * Backoff for each due row that needed no wake-up. During a backlog such rows stay due, and rereading them adds load.
 */
const BACKOFF_MS_PER_SKIPPED_ROW = 2;

/**
 * Turns due timers into wake-ups. They go through the user's partition, behind the fixes already received, so that a
 * timer never overtakes the fix that would cancel it.
 */
export function startTimers(
  platform: Platform,
  uptime: CollectorUptime,
  partitionsBeingRead: () => number[],
): Stoppable {
  const { store, log } = platform;
  const sentForVersion = new LRUCache<string, number>({ max: 2 * MOST_AT_ONCE, ttl: RESEND_AFTER_MS });
  let backoffUntil = 0;

  return repeat({ name: 'Firing timers', everyMs: SWEEP_EVERY_MS, log }, async () => {
    const partitions = partitionsBeingRead();
    if (partitions.length === 0 || performance.now() < backoffUntil) return;
    const at = platform.clock.now();
    const due = await store.due(tracks, { upTo: at, where: { partition: { in: partitions } }, limit: MOST_AT_ONCE });
    if (due.length > 0) await uptime.refresh(store);
    const wakes = due.flatMap(({ owner, version, value }) => {
      const timer = timersOf(value).some((one) => uptime.firesAt(one, at) !== undefined);
      if (sentForVersion.get(owner) === version || !(timer || upkeepDueAt(value) <= at)) return [];
      return [{ owner, version, input: [owner, { kind: 'wake', at }] satisfies QueuedInput }];
    });
    backoffUntil = performance.now() + (due.length - wakes.length) * BACKOFF_MS_PER_SKIPPED_ROW;
    await publishInputs(
      platform,
      wakes.map(({ input }) => input),
    );
    for (const { owner, version } of wakes) sentForVersion.set(owner, version);
  });
}
