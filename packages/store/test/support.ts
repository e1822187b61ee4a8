import { readConfig } from '@sojourn/runtime/config';
import { afterAll, beforeAll } from 'vitest';
import { openDatabase } from '../src/open.ts';
import { DUE_INDEX, EXPIRY_INDEX } from '../src/table.ts';

export const notes = {
  name: 'notes',
  columns: {
    rank: 'number',
    label: 'text',
    done: 'boolean',
    extra: 'json',
    code: 'text',
    dueAt: 'number',
    expiresAt: 'number',
  },
  derived: { upper: ({ label }) => label?.toUpperCase() ?? null },
  indexes: [{ on: ['owner', 'rank', 'id'] }, { on: ['code'], unique: true, whereSet: 'code' }, DUE_INDEX, EXPIRY_INDEX],
};
export const tallies = { name: 'tallies', columns: { id: 'text', count: 'number or null' } };

export const shifts = {
  name: 'shifts',
  columns: { site: 'text', parts: 'json' },
  derived: { spans: ({ parts }) => parts ?? null },
  indexes: [{ on: ['owner', 'site'] }],
};

export const idsOf = (rows) => rows.map(({ id }) => id);

/** Two connections to one database, as two processes would have. */
export function useStores(backend) {
  let owners = 0;
  const shared = {
    async newOwner(id = `user${owners++}`, kind = 'user') {
      await shared.store.addOwner(id, kind);
      return id;
    },
    putAll: (owner, values) =>
      Promise.all(Object.entries(values).map(([id, value]) => shared.store.put(notes, owner, id, value))),
  };
  beforeAll(async () => {
    shared.installation = await backend.create({ untouched: true });
    const open = () => openDatabase(readConfig(shared.installation.env).backend, [notes, tallies, shifts]);
    [shared.store, shared.rival] = await Promise.all([open(), open()]);
  });
  afterAll(async () => {
    await Promise.all([shared.store?.close(), shared.rival?.close()]);
    await shared.installation?.dispose();
  });
  return shared;
}
