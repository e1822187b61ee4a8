import { setImmediate as tick } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { DestinationLines } from './destination-lines.ts';

function flooded(isBulk) {
  const [lines, open] = [new DestinationLines(), []];
  const join = (more = {}) =>
    lines.join({ destinationId: 'flooded', isBulk, ...more }, () => new Promise((end) => open.push(end)));
  const taken = Array.from({ length: 5000 }, () => join()).filter(Boolean);
  /** Ends all that are open, and gives how many are open after that. */
  async function answer(wasTaken) {
    await tick();
    for (const end of open.splice(0)) end(wasTaken);
    await tick();
    return open.length;
  }
  return { lines, join, taken, answer };
}

it('keeps a flood in the store, where nothing overtakes it, and delays no other destination', async () => {
  const { lines, join, taken, answer } = flooded(false);
  expect(taken).toHaveLength(1000);
  await lines.join({ destinationId: 'other' }, async () => true);
  expect(lines.crowded()).toEqual([{ destinationId: 'flooded', wanted: 0 }]);
  for (let round = 0; round < 40; round++) expect(await answer(true)).toBe(16);
  expect(lines.crowded()).toEqual([{ destinationId: 'flooded', wanted: 1000 }]);
  expect(join()).toBeUndefined();
  expect(join({ isFromBacklog: true })).toBeDefined();
  lines.endBacklog('flooded');
  expect(join()).toBeDefined();
});

it('opens more connections for bulk news while they succeed, and reads little of a backlog that fails', async () => {
  const { lines, answer } = flooded(true);
  const open = [];
  for (const wasTaken of [true, true, true, true, true, false]) open.push(await answer(wasTaken));
  expect(open).toEqual([32, 64, 128, 256, 256, 16]);
  while (await answer(false));
  expect(lines.crowded()).toEqual([{ destinationId: 'flooded', wanted: 100 }]);
});
