import { SECOND } from '@sojourn/core/time';
import { type EnqueueContext, groupsWithPendingEvents, publishGroupEvents } from '@sojourn/delivery';
import type { Platform } from '@sojourn/platform';
import { repeat, type Stoppable } from '@sojourn/runtime/repeat';

/** Only a lost message or a failed publication waits for this. */
const SWEEP_EVERY_MS = 5 * SECOND;

export interface Publisher extends Stoppable {
  wake(groupId: string): void;
}

/** Publishes groups' events. Each group has a loop of its own, so that a busy or broken one holds up no other. */
export function startPublisher(platform: Platform & EnqueueContext): Publisher {
  const { store, log } = platform;
  const running = new Map<string, Promise<void>>();
  const woken = new Set<string>();
  let isStopping = false;

  async function drain(groupId: string): Promise<void> {
    try {
      while (woken.delete(groupId) && !isStopping) {
        if (await publishGroupEvents(platform, groupId)) woken.add(groupId);
      }
    } catch (err) {
      woken.delete(groupId);
      log.warn({ err, groupId }, "A group's events were left to be published later");
    }
    running.delete(groupId);
  }

  function wake(groupId: string): void {
    if (isStopping) return;
    woken.add(groupId);
    if (!running.has(groupId)) running.set(groupId, drain(groupId));
  }

  const sweep = repeat({ name: 'The search for unpublished events', everyMs: SWEEP_EVERY_MS, log }, async () => {
    for (const groupId of await groupsWithPendingEvents(store)) wake(groupId);
  });

  return {
    wake,
    async stop() {
      isStopping = true;
      await Promise.all([sweep.stop(), ...running.values()]);
    },
  };
}
