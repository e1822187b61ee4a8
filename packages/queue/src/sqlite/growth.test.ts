import { setTimeout as sleep } from 'node:timers/promises';
import { newId } from '@sojourn/runtime/tokens';
import { expect, onTestFinished, test } from 'vitest';
import { Growth } from './growth.ts';

/** A broadcast reaches the other channels of its own thread as it does those of another. */
function threads(count) {
  const path = newId();
  const all = Array.from({ length: count }, () => new Growth(path, 'inputs'));
  onTestFinished(() => {
    for (const growth of all) growth.close();
  });
  return all;
}

test('a busy consumer is woken once, and hears of the rest when it next waits', async () => {
  const [publisher, consumer] = threads(2);
  const first = consumer.wait(0);
  await sleep(20);
  for (let n = 0; n < 50; n++) publisher.notifyAllThreads();
  await first;
  await sleep(20);
  expect(consumer.count).toBe(1);
  await consumer.wait(1);
  expect(consumer.count).toBe(2);
});

test('every thread that waits is woken, whichever one publishes', async () => {
  const all = threads(3);
  for (let round = 0; round < 9; round++) {
    const seen = all.map(({ count }) => count);
    const waits = all.map((growth, n) => growth.wait(seen[n]));
    all[round % 3].notifyAllThreads();
    await Promise.all(waits);
    expect(all.map(({ count }, n) => count > seen[n])).toEqual([true, true, true]);
  }
});

test('a consumer is not woken while nothing is published', async () => {
  const [, consumer] = threads(2);
  await consumer.wait(0, undefined, 30);
  expect(consumer.count).toBe(0);
});
