import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '@sojourn/core/time';
import type { Platform } from '@sojourn/platform';
import { type Message, startWorker } from '@sojourn/queue';
import { gauge } from '@sojourn/runtime/metrics';
import type { Stoppable } from '@sojourn/runtime/repeat';
import { MQTT_KIND } from '@sojourn/sources/poll/trackers';
import type { Key } from '@sojourn/store';
import { deadLetter } from '@sojourn/tracking';
import type { Claim } from './poll.ts';

const MESSAGES_PER_BATCH = 8;
/** At the default quota, a server that hangs holds 150 of these. */
const MAX_RUNNING_POLLS = 10_000;
const ROOM_CHECK_MS = 100;
/** A poll that is cut off loses nothing, so a hanging one does not hold up a stop. */
const LONGEST_STOP_MS = 3 * SECOND;

const runningGauge = gauge('polls_in_hand', 'Polls that wait for their slot or for a reply.');
const subscriptionsGauge = gauge('mqtt_subscriptions', 'Subscriptions to MQTT brokers that this collector holds.');

/**
 * Takes due polls, and subscriptions that nobody holds, from the queue. A message is finished once its sources are
 * claimed, so a slow one delays no other.
 */
export async function startPoller(platform: Platform): Promise<Stoppable> {
  const { queue, log } = platform;
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const running = new Set<Promise<void>>();
  const subscriptions = new Set<Promise<void>>();

  function track(polling: Promise<void>): void {
    const tracked = polling
      .catch((err) => log.warn({ err }, 'A poll failed, and will be made again'))
      .finally(() => {
        running.delete(tracked);
        runningGauge.set(running.size);
      });
    runningGauge.set(running.add(tracked).size);
  }

  function hold(claimed: Claim<typeof MQTT_KIND>): void {
    const held = import('../mqtt/subscription.ts')
      .then(({ subscribe }) => subscribe(platform, claimed, stopping.signal))
      .catch((err) => log.warn({ err }, 'A subscription failed, and will be made again'))
      .finally(() => {
        subscriptions.delete(held);
        subscriptionsGauge.set(subscriptions.size);
      });
    subscriptionsGauge.set(subscriptions.add(held).size);
  }

  async function handle(messages: Message[]): Promise<void> {
    // Most installations poll nothing, and need no HTTP client here.
    const { claim, poll } = await import('./poll.ts');
    while (running.size >= MAX_RUNNING_POLLS) await sleep(ROOM_CHECK_MS);
    const keys = messages.flatMap(({ body }): Key[] => JSON.parse(body));
    await Promise.all(
      keys.map(async (key) => {
        const claimed = await claim(platform, key);
        if (!claimed) return;
        const { source } = claimed;
        const { kind } = source;
        if (kind === MQTT_KIND) hold({ ...claimed, source: { ...source, kind } });
        else track(poll(platform, { ...claimed, source: { ...source, kind } }, stopping.signal));
      }),
    );
  }

  const worker = startWorker({
    name: 'The poller',
    consumer: await queue.consume('polls'),
    log,
    maxBatch: MESSAGES_PER_BATCH,
    handle,
    deadLetter: (message, error) => deadLetter(platform, 'polls', message, error),
  });
  return {
    async stop() {
      await worker.stop();
      stopping.abort();
      await Promise.race([
        Promise.all([...running, ...subscriptions]),
        sleep(LONGEST_STOP_MS, undefined, { ref: false }),
      ]);
    },
  };
}
