import { expect, it } from 'vitest';
import { mapInSlices, nextSlice, runInSlices } from './time-slices.ts';

it('serves owners in turn, however many slices one has asked for', async () => {
  const served = [];
  await Promise.all(['a', 'a', 'a', 'b', 'c'].map((owner) => nextSlice(owner).then(() => served.push(owner))));
  expect(served).toEqual(['a', 'b', 'c', 'a', 'a']);
});

it('lets timers run during a computation that would never end without them', async () => {
  let hasFired = false;
  function* untilFired() {
    setTimeout(() => {
      hasFired = true;
    }, 5);
    while (!hasFired) yield;
    return 'ended';
  }
  expect(await runInSlices('a', untilFired())).toBe('ended');
});

it('carries on after a failure', async () => {
  await expect(mapInSlices('a', ['{'], (text) => JSON.parse(text))).rejects.toThrow();
  expect(await mapInSlices('a', ['x', 'y'], (text, index) => text + index)).toEqual(['x0', 'y1']);
});
