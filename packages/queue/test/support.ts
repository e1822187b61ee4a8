import { readConfig } from '@sojourn/runtime/config';
import { onTestFinished } from 'vitest';
import { openQueue } from '../src/open.ts';
import type { Consumer, Message, OutgoingMessage, Queue } from '../src/port.ts';
import { LEASE_MS, readQueueSettings } from '../src/settings.ts';

export const PATIENTLY = { timeout: 40_000, interval: 25 };

/** A queue that is closed when the test ends. */
export async function openForTest(env: Record<string, string>, leaseMs = LEASE_MS): Promise<Queue> {
  const config = readConfig(env);
  const queue = await openQueue(config, { ...readQueueSettings(config), leaseMs });
  onTestFinished(() => queue.close());
  return queue;
}

export function numbered(count: number, partition = 0, first = 0): OutgoingMessage[] {
  return Array.from({ length: count }, (_, i) => ({ partition, body: `${first + i}` }));
}

export function bodiesOf(messages: OutgoingMessage[]): string[] {
  return messages.map(({ body }) => body);
}

export async function takeExactly(consumer: Consumer, count: number): Promise<Message[]> {
  const signal = AbortSignal.timeout(PATIENTLY.timeout);
  const taken: Message[] = [];
  while (taken.length < count && !signal.aborted) taken.push(...(await consumer.take(count - taken.length, signal)));
  return taken;
}

export function takeBriefly(consumer: Consumer, waitMs = 300): Promise<Message[]> {
  return consumer.take(100, AbortSignal.timeout(waitMs));
}
