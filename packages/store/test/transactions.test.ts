import { NotFoundError } from '@sojourn/runtime/errors';
import { MongoClient } from 'mongodb';
import { expect, it, onTestFinished } from 'vitest';
import { describeBackends } from '../../../test/support/backends.ts';
import { DuplicateError } from '../src/commit.ts';
import { notes, tallies, useStores } from './support.ts';

describeBackends('writing to the store', (backend) => {
  const shared = useStores(backend);
  const { newOwner, putAll } = shared;

  it('says for each write of a batch whether it met its expectation', async () => {
    const { store } = shared;
    const owner = await newOwner();
    await putAll(owner, { a: { rank: 1 }, b: { rank: 1 }, c: { rank: 1 }, d: { rank: 1 } });
    const { version } = await store.row(notes, owner, 'a');
    const changes = [
      ['a', version, { rank: 2 }],
      ['b', 1, { rank: 2 }],
      ['c', 'absent', { rank: 2 }],
      ['d', 'absent', null],
      ['d', 1, null],
      ['e', 'absent', { rank: 2 }],
      ['e', 'any', { rank: 3 }],
      ['f', 1, { rank: 2 }],
    ];
    const versions = await Promise.all(
      changes.map(([id, expect, value]) => store.write(notes, { owner, id, expect, value })),
    );
    expect(versions.map(Boolean)).toEqual([true, false, false, false, false, true, true, false]);
    expect((await store.all(notes, owner)).map(({ rank }) => rank)).toEqual([2, 1, 1, 1, 3]);
  });

  it('loses none of the writes that one transaction makes to a row at the same time', async () => {
    const owner = await newOwner();
    const inserted = await shared.store.transaction(async (transaction) => {
      const add = () => transaction.update(notes, owner, 'a', (note) => ({ rank: (note?.rank ?? 0) + 1 }));
      await Promise.all([add(), add(), add()]);
      return Promise.all([1, 2].map((rank) => transaction.insert(notes, owner, 'b', { rank })));
    });
    expect(inserted).toEqual([true, false]);
    expect(await shared.store.all(notes, owner)).toEqual([{ rank: 3 }, { rank: 1 }]);
  });

  it('lets exactly one of several racing inserts or replacements win', async () => {
    const { store, rival } = shared;
    const owner = await newOwner();
    const racers = [store, rival, store, rival];
    const inserted = await Promise.all(racers.map((one, rank) => one.insert(notes, owner, 'a', { rank })));
    expect(inserted.filter(Boolean)).toHaveLength(1);
    const row = await store.row(notes, owner, 'a');
    expect(row.value.rank).toBe(inserted.indexOf(true));
    expect((await Promise.all(racers.map((one) => one.replace(notes, row, { rank: 9 })))).filter(Boolean)).toHaveLength(
      1,
    );
    await store.remove(notes, owner, 'a');
    expect(await store.replace(notes, row, { rank: 9 })).toBeUndefined();
  });

  it('loses nothing of racing transactions over several tables', async () => {
    const { store, rival } = shared;
    const owner = await newOwner();
    const numberOne = (one) =>
      one.transaction(async (transaction) => {
        const { count } = await transaction.update(tallies, owner, 'n', (tally) => ({
          id: 'n',
          count: (tally?.count ?? 0) + 1,
        }));
        await transaction.put(notes, owner, `${Math.random()}`, { rank: count });
      });
    await Promise.all([store, rival, store, rival, store, rival, store, rival].map(numberOne));
    expect((await store.all(notes, owner)).map(({ rank }) => rank).sort()).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  });

  it('lets two processes through that write the same rows in opposite orders', async () => {
    const owner = await newOwner();
    const ids = Array.from({ length: 100 }, (_, i) => `row${i}`);
    await putAll(owner, Object.fromEntries(ids.map((id) => [id, { rank: 0 }])));
    const rows = await shared.store.list(notes, owner);
    const replaceAll = (one, order) => Promise.all(order.map((row) => one.replace(notes, row, { rank: 1 })));
    const replaced = await Promise.all([replaceAll(shared.store, rows), replaceAll(shared.rival, rows.toReversed())]);
    expect(replaced.flat().filter(Boolean)).toHaveLength(ids.length);
  });

  it('lets two processes through that commit the same transactions in opposite orders', async () => {
    const owner = await newOwner();
    const pairs = Array.from({ length: 50 }, (_, i) => [`first${i}`, `second${i}`]);
    await putAll(owner, Object.fromEntries(pairs.flat().map((id) => [id, { rank: 0 }])));
    const raise = (one, pair) =>
      one.transaction((transaction) =>
        Promise.all(pair.map((id) => transaction.update(notes, owner, id, ({ rank }) => ({ rank: rank + 1 })))),
      );
    await Promise.all([
      ...pairs.map((pair) => raise(shared.store, pair)),
      ...pairs.toReversed().map((pair) => raise(shared.rival, pair)),
    ]);
    expect(await shared.store.count(notes, owner, { rank: 2 })).toBe(100);
  });

  it('starts over where a row that was read, found absent or taken from a cache has changed', async () => {
    const { store, rival } = shared;
    const owner = await newOwner();
    await putAll(owner, { read: { rank: 0 }, cached: { rank: 0 } });
    const cached = await store.row(notes, owner, 'cached');
    const interruptions = ['cached', 'read', 'absent'];
    const effects = [];
    await store.transaction(async (transaction) => {
      const id = interruptions.shift();
      if (id === 'cached') transaction.assume(notes, cached);
      const found = await Promise.all(['cached', 'read', 'absent'].map((one) => transaction.get(notes, owner, one)));
      if (id) await rival.put(notes, owner, id, { rank: 1 });
      await transaction.put(tallies, owner, `${id}`, { id: `${id}`, count: found.filter((note) => note?.rank).length });
      transaction.afterCommit(() => effects.push(id));
    });
    expect(await store.all(tallies, owner)).toEqual([{ id: 'undefined', count: 3 }]);
    expect(effects).toEqual([undefined]);
  });

  it('shows a transaction its own writes, and keeps none where it throws', async () => {
    const { store } = shared;
    const owner = await newOwner();
    await putAll(owner, { a: { rank: 1 }, c: { rank: 3 } });
    const work = store.transaction(async (transaction) => {
      await transaction.removeWhere(notes, owner, { rank: 1 });
      expect(await transaction.insert(notes, owner, 'b', { rank: 2 })).toBe(true);
      expect(await transaction.insert(notes, owner, 'b', { rank: 4 })).toBe(false);
      expect(await transaction.all(notes, owner)).toEqual([{ rank: 2 }, { rank: 3 }]);
      expect(transaction.unsaved(notes, owner)).toEqual([{ rank: 2 }]);
      const found = await transaction.valuesWithUnsaved(notes, owner, { where: { rank: { ne: 2 } } });
      expect(found).toEqual([{ rank: 3 }, { rank: 2 }]);
      throw new Error('changed its mind');
    });
    await expect(work).rejects.toThrow('changed its mind');
    expect(await store.all(notes, owner)).toEqual([{ rank: 1 }, { rank: 3 }]);
  });

  it('undoes a transaction that breaks a unique index or cannot be stored, and none beside it', async () => {
    const { store } = shared;
    const owner = await newOwner();
    const circular = {};
    circular.self = circular;
    const save = (id, note) =>
      store.transaction(async (transaction) => {
        await transaction.put(tallies, owner, id, { id, count: 1 });
        await transaction.put(notes, owner, id, note);
      });
    const [, duplicate, unstorable] = await Promise.allSettled([
      save('a', { code: 'x' }),
      save('b', { code: 'x' }),
      save('c', { extra: circular }),
      save('d', { code: 'y' }),
    ]);
    expect(duplicate.reason).toBeInstanceOf(DuplicateError);
    expect(unstorable.reason.message).toMatch(/circular|serialize/i);
    expect((await store.all(tallies, owner)).map(({ id }) => id)).toEqual(['a', 'd']);
  });

  it.each(['changed', 'removed'])('commits nothing once one of many assumed rows is %s', async (fate) => {
    const { store, rival } = shared;
    const owner = await newOwner();
    await putAll(owner, { a: {}, b: {}, c: {} });
    const rows = await store.list(notes, owner);
    const tryPut = (id) =>
      store.tryTransaction(async (transaction) => {
        for (const row of rows) transaction.assume(notes, row);
        await transaction.put(notes, owner, id, {});
      });
    expect(await tryPut('d')).toBe(true);
    await (fate === 'changed' ? rival.put(notes, owner, 'b', {}) : rival.remove(notes, owner, 'b'));
    expect([await tryPut('e'), await store.get(notes, owner, 'e')]).toEqual([false, undefined]);
  });

  it('locks a row at whatever version it has, and leaves that version', async () => {
    const { store, rival } = shared;
    const owner = await newOwner();
    await putAll(owner, { a: {} });
    let row = null;
    const isWritten = await store.tryTransaction(async (transaction) => {
      transaction.lock(notes, { owner, id: 'a' });
      await rival.put(notes, owner, 'a', { rank: 1 });
      row = await rival.row(notes, owner, 'a');
      await transaction.put(notes, owner, 'b', {});
    });
    expect([isWritten, await store.row(notes, owner, 'a')]).toEqual([true, row]);
  });

  it('leaves nothing of an owner who is removed while their writes are in flight', async () => {
    const { store, rival } = shared;
    const owner = await newOwner();
    const writing = (async () => {
      for (let i = 0; ; i++) await rival.put(notes, owner, `${i}`, {});
    })().catch((error) => error);
    await expect.poll(() => store.count(notes, owner), { timeout: 30_000 }).toBeGreaterThan(0);
    await store.removeOwner(owner);
    await store.removeWhere(notes, owner);
    expect(await writing).toBeInstanceOf(NotFoundError);
    expect(await store.count(notes, owner)).toBe(0);
  });

  if (backend.kind !== 'scaled') return;

  it('stores documents that an operator can query, and frees the locks of a process that died in mid-commit', async () => {
    const owner = await newOwner();
    await putAll(owner, { a: { rank: 1, extra: { town: 'Graz' } } });
    const client = new MongoClient(shared.installation.env.SOJOURN_MONGODB_URL, { appName: 'sojourn' });
    onTestFinished(() => client.close());
    const session = client.startSession();
    session.startTransaction();
    const { matchedCount } = await client
      .db()
      .collection('notes')
      .updateOne({ owner, 'extra.town': 'Graz' }, { $set: { rank: 2 } }, { session });
    expect(matchedCount).toBe(1);
    await shared.store.put(notes, owner, 'a', { rank: 3 });
    await expect(session.commitTransaction()).rejects.toThrow(/aborted/);
    expect(await shared.store.get(notes, owner, 'a')).toEqual({ rank: 3 });
  });
});
