import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '@sojourn/core/time';
import type { Clock } from '@sojourn/runtime/clock';
import type { HostGuard } from '@sojourn/runtime/host-guard';
import { type BrokerLink, openBroker } from '@sojourn/runtime/mqtt-client';
import type { Answered } from '../poll/ask.ts';
import type { TrackedDevice } from '../poll/tracker.ts';
import { type BrokerConnection, brokerFailure, brokerOf, isSubscriptionRefused, readPayload } from './broker.ts';

const USUAL_TOPICS = 'owntracks/+/+';
const TIMEOUT_MS = 10 * SECOND;
/** Retained messages follow the subscription at once, but nothing marks the last of them. */
const LISTEN_MS = SECOND;
const MAX_MESSAGES = 1000;
const MAX_BYTES = 2 * 1024 * 1024;

function collectTopics({ client }: BrokerLink, connection: BrokerConnection, clock: Clock): Map<string, TrackedDevice> {
  const found = new Map<string, TrackedDevice>();
  let [messages, bytes] = [0, 0];
  client.on('message', (id, payload) => {
    if (++messages > MAX_MESSAGES || bytes > MAX_BYTES) return;
    bytes += id.length + payload.length;
    const { readings, refusals, unopened } = readPayload(payload, connection, clock.now());
    const lastSeenAt = readings[0]?.time;
    if (refusals.includes('unreadable') || (found.has(id) && lastSeenAt === undefined)) return;
    const position = lastSeenAt === undefined ? 'none' : 'coordinates';
    found.set(id, { id, name: id, lastSeenAt, position, ...(unopened !== undefined && { needsKey: true }) });
  });
  return found;
}

/** The topics on which OwnTracks reports, or only the one given. No position is kept. Never throws. */
export async function listTopics(
  { guard, clock }: { guard: HostGuard; clock: Clock },
  connection: BrokerConnection,
  topic?: string,
): Promise<Answered<TrackedDevice[]>> {
  let link: BrokerLink | undefined;
  try {
    link = await openBroker(guard, brokerOf(connection), { timeoutMs: TIMEOUT_MS });
    const found = collectTopics(link, connection, clock);
    await link.accepted;
    const subscribed = link.client.subscribeAsync(topic ? [topic, `${topic}/event`] : USUAL_TOPICS);
    await Promise.race([link.broken, subscribed.then(() => sleep(LISTEN_MS))]);
    return { ok: true, answer: [...found.values()].sort((a, b) => a.id.localeCompare(b.id)) };
  } catch (error) {
    // A user who may not read everyone's topics may still read their own.
    return !topic && isSubscriptionRefused(error) ? { ok: true, answer: [] } : brokerFailure(error);
  } finally {
    link?.close();
  }
}
