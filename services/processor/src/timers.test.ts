import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { startTimers } from './timers.ts';

test('timers whose wake-ups wait behind a backlog are sent once, and not read again each second', async () => {
  const value = { tail: [], timer: { wakeAt: 1, setAt: 0 } };
  const rows = Array.from({ length: 5000 }, (_, n) => ({ owner: `user${n}`, version: 1, value }));
  const [due, publish] = [vi.fn(async () => rows), vi.fn(async () => {})];
  const platform = { store: { due }, queue: { partitions: 1, publish }, log: console, clock: Date };
  const uptime = { refresh: async () => {}, firesAt: (_timer, at) => at };
  const timers = startTimers(platform, uptime, () => [0], { dueTimers: () => [{ userId: 'journaled', wakeAt: 1 }] });
  await vi.waitFor(() => expect(due).toHaveBeenCalledTimes(2), 10_000);
  await sleep(1500);
  await timers.stop();
  expect(due).toHaveBeenCalledTimes(2);
  expect(publish.mock.calls.flatMap(([, messages]) => messages.flatMap(({ body }) => JSON.parse(body)))).toHaveLength(
    5001,
  );
});
