import { SECOND } from '@sojourn/core/time/time';
import type { Platform } from '@sojourn/operations/open';
import { repeat, type Stoppable } from '@sojourn/runtime/repeat';
import type { Listening } from '@sojourn/tracking/collector-uptime';
import { publishInputs, type QueuedInput } from '@sojourn/tracking/inputs';
import { tidyAt, tracks } from '@sojourn/tracking/tables';
import { LRUCache } from 'lru-cache';
import type { Holding } from './holding.ts';

const SWEEP_EVERY_MS = SECOND;
const MOST_AT_ONCE = 5000;
/** A wake-up that is still queued behind a backlog is not sent again for this long. */
const RESEND_AFTER_MS = 30 * SECOND;
/** Behind a backlog the same rows stay due, and reading them each second would only lengthen it. */
const REST_MS_A_ROW_PASSED_OVER = 2;

/**
 * Turns due timers into wake-ups. They go through the user's partition, behind the fixes already received, so that a
 * timer never overtakes the fix that would cancel it. With no traffic, it also keeps the sweep of held fixes moving.
 */
export function startTimers(
  platform: Platform,
  listening: Listening,
  holding: Holding,
  partitionsBeingRead: () => number[],
): Stoppable {
  const { store, queue, log } = platform;
  const sentForVersion = new LRUCache<string, number>({ max: 2 * MOST_AT_ONCE, ttl: RESEND_AFTER_MS });
  let restsUntil = 0;

  return repeat({ name: 'Firing timers', everyMs: SWEEP_EVERY_MS, log }, async () => {
    const lanes = partitionsBeingRead();
    const [partition] = lanes;
    if (partition === undefined || performance.now() < restsUntil) return;
    if (holding.isOverdue) await queue.publish('inputs', [{ partition, body: '[]' }]);
    const at = Date.now();
    const due = await store.due(tracks, { upTo: at, lanes, limit: MOST_AT_ONCE });
    if (due.length > 0) await listening.refresh(store);
    const wakes = due.flatMap(({ owner, version, value }) => {
      const timer = value.timer !== undefined && value.timer.wakeAt <= at && listening.mayFire(value.timer);
      if (sentForVersion.get(owner) === version || !(timer || tidyAt(value) <= at)) return [];
      return [{ owner, version, input: [owner, { kind: 'wake', at }] satisfies QueuedInput }];
    });
    restsUntil = performance.now() + (due.length - wakes.length) * REST_MS_A_ROW_PASSED_OVER;
    await publishInputs(
      platform,
      wakes.map(({ input }) => input),
    );
    for (const { owner, version } of wakes) sentForVersion.set(owner, version);
  });
}
