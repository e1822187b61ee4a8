import { readConfig } from '@sojourn/runtime/config';
import { InputError } from '@sojourn/runtime/errors';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { describeBackends } from '../../../test/support/backends.ts';
import { storedFormatVersion } from './format.ts';
import { openStore } from './open.ts';

const notes = { name: 'notes' };
const append = (step) => (store) => store.update(notes, 'user', 'a', (note) => ({ steps: `${note.steps}${step}` }));
const fail = () => Promise.reject(new Error('interrupted'));

describeBackends("the store's format", (backend) => {
  let installation;
  beforeEach(async () => {
    installation = await backend.create();
  });
  afterEach(() => installation.dispose());

  async function withStore(migrations, work, tables = [notes]) {
    const store = await openStore(readConfig(installation.env).backend, { tables, migrations });
    return work(store).finally(() => store.close());
  }
  const seed = (store) => store.put(notes, 'user', 'a', { steps: '' });
  const state = async (store) => [await storedFormatVersion(store), (await store.get(notes, 'user', 'a')).steps];

  it('runs each migration once, and carries on from one that was interrupted', async () => {
    await withStore([], seed);
    await expect(withStore([append('a'), fail], state)).rejects.toThrow('interrupted');
    expect(await withStore([append('a'), append('b')], state)).toEqual([3, 'ab']);
    expect(await withStore([append('a'), append('b')], state)).toEqual([3, 'ab']);
  });

  it('starts new data at the latest format, which an older release refuses and leaves alone', async () => {
    await withStore([fail], seed);
    await expect(withStore([], state)).rejects.toThrow(InputError);
    await expect(withStore([], state)).rejects.toThrow('has format 2, and this Sojourn reads formats up to 1');
    expect(await withStore([fail], state)).toEqual([2, '']);
  });

  it('gives a table a new index, which a migration fills', async () => {
    await withStore([], seed);
    const ordered = { name: 'notes', orders: { length: (note) => note.steps.length } };
    const reindex = (store) => store.update(ordered, 'user', 'a', (note) => note);
    const list = (store) => store.list(ordered, 'user', { order: 'length', limit: 10 });
    expect(await withStore([reindex], list, [ordered])).toMatchObject([{ id: 'a' }]);
  });
});
