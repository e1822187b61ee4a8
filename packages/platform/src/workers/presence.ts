import { hostname } from 'node:os';
import { SECOND } from '@sojourn/core/time';
import { ConflictError } from '@sojourn/runtime/errors';
import { repeat, type Stoppable } from '@sojourn/runtime/repeat';
import { type Store, SYSTEM } from '@sojourn/store';
import type { Platform } from '../platform.ts';
import type { ServiceName } from '../service.ts';
import { type Presence, presences } from './tables.ts';

export const HEARTBEAT_MS = 3 * SECOND;
/** A longer gap between heartbeats is downtime: a crash, an outage, a sleeping laptop or a jump of the clock. */
const LONGEST_GAP_MS = 15 * SECOND;

export function isRunning({ seenAt, stopped }: Presence, now: number): boolean {
  return !stopped && now - seenAt <= LONGEST_GAP_MS;
}

export function readPresences(store: Store): Promise<Presence[]> {
  return store.all(presences, SYSTEM);
}

/** For a command that rewrites the data. */
export async function refuseWhileRunning(store: Store, now: number): Promise<void> {
  if (!(await readPresences(store)).some((presence) => isRunning(presence, now))) return;
  throw new ConflictError(
    'Sojourn is running here. Stop every service first; one that was killed counts for 15 seconds.',
  );
}

/**
 * Whether the queue is refusing a collector's publishes. Only collectors turn unhealthy then, as other services drain
 * it.
 */
export interface Intake {
  isRefused(): boolean;
  recheck(): Promise<void>;
  /** How often the collector has been too full to take a phone's upload. That is downtime, though it stays healthy. */
  overloads(): number;
}

/** Records that this process runs `services`, from the moment that it resolves until it is stopped. */
export async function announcePresence(
  platform: Platform,
  services: ServiceName[],
  intake?: Intake,
): Promise<Stoppable & { isHealthy(): boolean }> {
  const { store, queue, clock, log } = platform;
  const startedAt = clock.now();
  let presence: Presence = {
    id: platform.workerId,
    services,
    host: hostname(),
    pid: process.pid,
    upSince: startedAt,
    seenAt: startedAt,
  };
  let healthy = true;
  let beatAt = performance.now();
  let overloadsSeen = intake?.overloads();
  const refusesPhones = (): boolean => intake?.isRefused() ?? false;
  await store.put(presences, SYSTEM, presence.id, presence);

  const heartbeat = repeat({ name: 'The heartbeat', everyMs: HEARTBEAT_MS, log }, async () => {
    try {
      await queue.ping();
      const wasRefusing = refusesPhones();
      if (wasRefusing) await intake?.recheck().catch(() => {});
      const seenAt = clock.now();
      const tookAll = !wasRefusing && intake?.overloads() === overloadsSeen;
      overloadsSeen = intake?.overloads();
      const unbroken = healthy && tookAll && Math.abs(seenAt - presence.seenAt) <= LONGEST_GAP_MS;
      presence = { ...presence, seenAt, upSince: unbroken ? presence.upSince : seenAt };
      await store.put(presences, SYSTEM, presence.id, presence);
      [healthy, beatAt] = [true, performance.now()];
    } catch (error) {
      healthy = false;
      throw error;
    }
  });
  return {
    // A write that hangs is as bad as one that fails.
    isHealthy: () => healthy && performance.now() - beatAt <= LONGEST_GAP_MS && !refusesPhones(),
    async stop() {
      await heartbeat.stop();
      // Without this write, the row stops counting as running a few seconds later.
      if (healthy) await store.put(presences, SYSTEM, presence.id, { ...presence, stopped: true }).catch(() => {});
    },
  };
}
