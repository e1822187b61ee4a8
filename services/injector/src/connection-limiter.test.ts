import { expect, it, onTestFinished, vi } from 'vitest';
import { ConnectionLimiter } from './connection-limiter.ts';

const hang = () => new Promise(() => {});

it('keeps to the few connections that a mail server takes, and passes each one on', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const [limiter, ends] = [new ConnectionLimiter(), []];
  const work = () => new Promise((end) => ends.push(end));
  for (let i = 0; i < 3; i++) limiter.run({ server: 'mail', maxConnections: 2 }, work);
  await vi.runAllTimersAsync();
  expect(ends).toHaveLength(2);
  ends[0]();
  await vi.waitFor(() => expect(ends).toHaveLength(3));
});

it('lets the next attempts start beside slow ones, and frees the room of one that fails', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const [limiter, work] = [new ConnectionLimiter(), vi.fn(hang)];
  const offer = (run) => limiter.run({ server: 'slow', maxConnections: undefined }, run);
  const fail = () => Promise.reject(new Error('refused'));
  for (let tries = 0; tries < 100; tries++) await expect(offer(fail)).rejects.toThrow('refused');
  for (let user = 0; user < 200; user++) offer(work);
  await vi.advanceTimersByTimeAsync(0);
  expect(work).toHaveBeenCalledTimes(64);
  await vi.runAllTimersAsync();
  expect(work).toHaveBeenCalledTimes(200);
});

it('turns away full servers, and still has room for another server', async () => {
  const limiter = new ConnectionLimiter();
  const offer = (server) => limiter.run({ server, maxConnections: undefined }, hang);
  const taken = Array.from({ length: 20_000 }, (_, i) => offer(`hanging ${i % 8}`)).filter(Boolean);
  expect(taken.length).toBeLessThanOrEqual(10_000);

  const work = vi.fn(async () => {});
  await limiter.run({ server: 'healthy', maxConnections: undefined }, work);
  expect(work).toHaveBeenCalledOnce();
});
