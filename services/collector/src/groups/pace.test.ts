import { afterEach, expect, it, vi } from 'vitest';
import { Pace } from './pace.ts';

/** Twice the target. */
const MOST_DELAY_MS = 300;

const time = vi.hoisted(() => ({ now: 0 }));
vi.mock('node:timers/promises', () => ({
  setTimeout: async (ms) => {
    time.now += ms;
  },
}));
afterEach(() => vi.restoreAllMocks());

/** A queue whose processor spends `msPerFix` on each fix, in simulated time. */
function simulate({ msPerFix, services = ['processor'], sending = 1 }) {
  vi.spyOn(performance, 'now').mockImplementation(() => time.now);
  const doneAt = [];
  const progress = async () => ({ published: doneAt.length, finished: doneAt.filter((at) => at <= time.now).length });
  const store = { all: async () => [{ services, seenAt: 0 }] };
  const pace = new Pace({ queue: { progress }, store, clock: { now: () => 0 } }, () => sending);

  /** Gives the rate, and the longest that anyone who came next would have waited. */
  return async function send(fixes, cost = msPerFix, mostAtOnce = fixes) {
    const [startedAt, delays] = [time.now, []];
    for (let left = fixes; left > 0; ) {
      const size = Math.min(left, mostAtOnce, await pace.nextSize());
      doneAt.push(Math.max(time.now, doneAt.at(-1) ?? 0) + size * cost);
      delays.push(doneAt.at(-1) - time.now);
      await pace.sent(size);
      left -= size;
    }
    return { perSecond: (fixes * 1000) / (time.now - startedAt), longestMs: Math.max(...delays) };
  };
}

it.each([0.02, 0.1, 0.5])('keeps a processor busy and the queue short, at %f ms a fix', async (msPerFix) => {
  const { perSecond, longestMs } = await simulate({ msPerFix })(30_000);
  expect(perSecond).toBeGreaterThan(900 / msPerFix);
  expect(longestMs).toBeLessThanOrEqual(MOST_DELAY_MS);
});

it('slows down when fixes become costly', async () => {
  const send = simulate({ msPerFix: 0.01 });
  await send(100_000);
  await send(8000, 0.3);
  expect((await send(20_000, 0.3)).longestMs).toBeLessThanOrEqual(MOST_DELAY_MS);
});

it('starts small again after a break', async () => {
  const send = simulate({ msPerFix: 0.01 });
  await send(100_000);
  time.now += 60_000;
  expect((await send(30_000, 0.5)).longestMs).toBeLessThanOrEqual(MOST_DELAY_MS);
});

it('gives each of many groups a share', async () => {
  expect((await simulate({ msPerFix: 10, sending: 25 })(1000)).longestMs).toBeLessThanOrEqual(MOST_DELAY_MS);
});

it('does not hold back a group that sends little, however far behind the queue is', async () => {
  expect((await simulate({ msPerFix: 1e9 })(100, 1e9, 1)).perSecond).toBe(Number.POSITIVE_INFINITY);
});

it('goes on slowly while the queue is stuck, and faster where no processor runs', async () => {
  const stuck = await simulate({ msPerFix: 1e9 })(30_000);
  const unattended = await simulate({ msPerFix: 1e9, services: ['collector'] })(30_000);
  expect(stuck.perSecond).toBeCloseTo(250, -2);
  expect(unattended.perSecond).toBeGreaterThan(3000);
});
