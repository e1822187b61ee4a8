import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE, SECOND } from '@sojourn/core/time';
import type { Presence } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';

/** Three of format 1's heartbeats. */
const WATCH_MS = 10 * SECOND;
const POLL_MS = 250;
/** An older heartbeat is not worth watching, even from a machine whose clock is behind. */
const RECENT_MS = 5 * MINUTE;

/** A process that was killed never marked itself as stopped, so only watching shows whether its heartbeat goes on. */
export async function refuseWhileOldProcessesRun(
  readPresences: () => Promise<Presence[]>,
  { now, onWait }: { now: number; onWait(): void },
): Promise<void> {
  const unstopped = async (): Promise<Presence[]> =>
    (await readPresences()).filter(({ stopped, seenAt }) => !stopped && seenAt > now - RECENT_MS);
  const first = new Map((await unstopped()).map(({ id, seenAt }) => [id, seenAt]));
  for (const end = performance.now() + WATCH_MS; performance.now() < end; await sleep(POLL_MS)) {
    const latest = await unstopped();
    if (latest.length === 0) return;
    const running = latest.find(({ id, seenAt }) => first.get(id) !== seenAt);
    if (running) {
      throw new ConflictError(
        `An older Sojourn is running here (process ${running.pid} on ${running.host}), and its data must be migrated. Stop all of its services first. Nothing was changed.`,
      );
    }
    onWait();
  }
}
