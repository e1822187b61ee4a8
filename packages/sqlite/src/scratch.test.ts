import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, it } from 'vitest';
import { openScratchDatabase, rowsOf } from './scratch.ts';

it('gives every row, though garbage is collected between them', async () => {
  setFlagsFromString('--expose-gc');
  const collectGarbage = runInNewContext('gc');
  const db = openScratchDatabase();
  const seen = [];
  for (const [value] of rowsOf(db, "SELECT value FROM json_each('[1, 2, 3]')")) {
    collectGarbage();
    await setImmediate();
    seen.push(value, ...db.prepare('SELECT 0').get());
  }
  db.close();
  expect(seen).toEqual([1, 0, 2, 0, 3, 0]);
});
