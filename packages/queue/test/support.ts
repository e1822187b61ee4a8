import { readConfig } from '@sojourn/runtime/config';
import { describe, onTestFinished } from 'vitest';
import { startNats } from '../../../infra/test-servers/nats.ts';
import { NATS_PROGRAMS, type NatsProgram } from '../../../infra/test-servers/programs.ts';
import { createEmbedded, type Installation, isWanted } from '../../../test/support/backends.ts';
import { describeWith } from '../../../test/support/programs.ts';
import { openQueue } from '../src/open.ts';
import type { Consumer, Message, OutgoingMessage, Queue } from '../src/port.ts';
import { LEASE_MS, readQueueSettings } from '../src/settings.ts';

export const PATIENTLY = { timeout: 40_000, interval: 25 };

/** Opening a queue never connects to MongoDB, but the setting chooses the backend. */
export function natsSettings(url: string): Record<string, string> {
  return { SOJOURN_NATS_URL: url, SOJOURN_MONGODB_URL: 'mongodb://unused' };
}

export function describeEachNats(name: string, suite: (version: NatsProgram) => void): void {
  for (const version of isWanted('scaled') ? NATS_PROGRAMS : [])
    describeWith([version], `${name} (${version})`, () => suite(version));
}

/** Runs a suite on SQLite, and on each version of NATS. */
export function describeQueues(name: string, suite: (create: () => Promise<Installation>) => void): void {
  if (isWanted('embedded')) describe(`${name} (embedded)`, () => suite(createEmbedded));
  describeEachNats(name, (version) =>
    suite(async () => {
      const nats = await startNats([], version);
      return { env: natsSettings(nats.url), dispose: () => nats.dispose() };
    }),
  );
}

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
