import { readConfig } from '@sojourn/runtime/config';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { describeBackends } from '../../../test/support/backends.ts';
import { STORE_FORMAT, storedFormat } from './format.ts';
import { openDatabase } from './open.ts';
import { SYSTEM } from './table.ts';

const notes = { name: 'notes', columns: { text: 'text' } };

describeBackends("the store's format", (backend) => {
  let installation;
  beforeEach(async () => {
    installation = await backend.create({ untouched: true });
  });
  afterEach(() => installation.dispose());

  async function withDatabase(table, work) {
    const database = await openDatabase(readConfig(installation.env).backend, [table]);
    return work(database).finally(() => database.close());
  }

  it('refuses data from a later release', async () => {
    expect(await withDatabase(notes, storedFormat)).toBe(STORE_FORMAT);
    const body = JSON.stringify({ version: STORE_FORMAT + 1 });
    await withDatabase(notes, (store) =>
      store.put({ name: 'format', columns: { body: 'text' } }, SYSTEM, 'format', { body }),
    );
    await expect(withDatabase(notes, storedFormat)).rejects.toThrow(
      `has format ${STORE_FORMAT + 1}, and this Sojourn reads formats up to ${STORE_FORMAT}`,
    );
  });

  it('adds a column and an index to a table that has rows', async () => {
    await withDatabase(notes, (store) => store.put(notes, SYSTEM, 'a', { text: 'old' }));
    const wider = { name: 'notes', columns: { text: 'text', code: 'text' }, indexes: [{ on: ['code'], unique: true }] };
    await withDatabase(wider, async (store) => {
      await store.put(wider, SYSTEM, 'b', { text: 'new', code: 'x' });
      await expect(store.put(wider, SYSTEM, 'c', { text: 'again', code: 'x' })).rejects.toThrow('exists already');
      expect(await store.all(wider, SYSTEM)).toEqual([{ text: 'old' }, { text: 'new', code: 'x' }]);
    });
  });
});
