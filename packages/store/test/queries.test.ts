import { expect, it } from 'vitest';
import { describeBackends } from '../../../test/support/backends.ts';
import { EVERYONE } from '../src/query.ts';
import { idsOf, notes, tallies, useStores } from './support.ts';

const ODD_TEXTS = [
  "it's",
  'say "hi"',
  'back\\slash',
  'a/b',
  '$set',
  'a.b',
  '%_',
  ' spaced ',
  'line\nbreak\ttab',
  'Ünï',
  '日本',
  '😀',
  '007',
  '7',
  '1e3',
  'null',
  '[1]',
  '{"$gt":""}',
  '(x|y)*',
  '',
];

describeBackends('reading the store', (backend) => {
  const shared = useStores(backend);
  const { newOwner, putAll } = shared;
  const collect = async (pages) => {
    const rows = [];
    for await (const page of pages) rows.push(...page);
    return rows;
  };

  it('gives back each kind of column exactly, and nothing once the row is removed', async () => {
    const { store } = shared;
    const owner = await newOwner();
    const note = { rank: 0.1 + 0.2, label: '', done: false, extra: { list: [1e13, null, 'a\0b'], 'a.b': { $in: 1 } } };
    await store.put(notes, owner, 'a', note);
    await store.put(tallies, owner, 'b', { id: 'b', count: null });
    expect(await store.get(notes, owner, 'a')).toStrictEqual(note);
    expect(await store.get(tallies, owner, 'b')).toStrictEqual({ id: 'b', count: null });
    await store.put(notes, owner, 'a', { rank: 2 ** 52 });
    expect(await store.get(notes, owner, 'a')).toStrictEqual({ rank: 2 ** 52 });
    await store.remove(notes, owner, 'a');
    expect(await store.get(notes, owner, 'a')).toBeUndefined();
  });

  it('lines up a bulk read with its keys, missing and repeated ones included', async () => {
    const owner = await newOwner();
    await putAll(owner, { a: { rank: 1 }, b: { rank: 2 } });
    const rows = await shared.store.read(
      notes,
      ['b', 'x', 'a', 'b'].map((id) => ({ owner, id })),
    );
    expect(rows.map((row) => row?.value.rank)).toEqual([2, undefined, 1, 2]);
  });

  it('keeps users and groups apart, also where one name starts with another', async () => {
    const { store } = shared;
    const owners = await Promise.all(
      ['ann', 'ann/a', 'ann0', 'anne'].map((id, i) => newOwner(id, i % 2 ? 'group' : 'user')),
    );
    await Promise.all(owners.map((owner) => putAll(owner, { a: { label: owner }, 'a/a': { label: owner } })));
    await store.removeWhere(notes, 'ann0');
    const labels = async (owner) => (await store.all(notes, owner)).map(({ label }) => label);
    expect(await Promise.all(owners.map(labels))).toEqual([['ann', 'ann'], ['ann/a', 'ann/a'], [], ['anne', 'anne']]);
    expect(await store.count(notes, 'ann')).toBe(2);
  });

  it('takes odd characters in ids, values and searches as text', async () => {
    const { store } = shared;
    const owner = await newOwner();
    await putAll(owner, Object.fromEntries(ODD_TEXTS.map((text) => [text, { label: text }])));
    for (const text of ODD_TEXTS) {
      expect(await store.get(notes, owner, text)).toEqual({ label: text });
      expect(idsOf(await store.list(notes, owner, { where: { label: text } }))).toEqual([text]);
      const found = idsOf(await store.list(notes, owner, { where: { label: { contains: text } } }));
      expect(found.sort()).toEqual(ODD_TEXTS.filter((other) => other.includes(text)).sort());
    }
  });

  it('never takes text with a NUL or half a surrogate pair for its start', async () => {
    const { store } = shared;
    const owner = await newOwner();
    await putAll(owner, { a: { label: 'a' }, b: { label: 'a\0b\ud800' } });
    expect(await store.get(notes, owner, 'a\0')).toBeUndefined();
    expect(await store.list(notes, owner, { where: { label: 'a\0' } })).toEqual([]);
    expect(await store.get(notes, owner, 'b')).toEqual({ label: 'a\uFFFDb\uFFFD' });
  });

  it('filters, counts and removes by the same conditions', async () => {
    const { store } = shared;
    const owner = await newOwner();
    await putAll(owner, {
      a: { rank: 1, done: true },
      b: { rank: 2, label: 'bee' },
      c: { rank: 10, done: false },
      d: {},
    });
    for (const [where, ids] of [
      [{ rank: { gte: 2, lt: 10 } }, 'b'],
      [{ rank: { gt: 1, lte: Number.POSITIVE_INFINITY }, label: undefined }, 'bc'],
      [{ rank: null }, 'd'],
      [{ rank: { ne: null } }, 'abc'],
      [{ rank: { ne: 2 } }, 'acd'],
      [{ rank: { in: [1, 10, 11] } }, 'ac'],
      [{ rank: { in: [] } }, ''],
      [{ done: false }, 'c'],
      [{ upper: { contains: 'EE' } }, 'b'],
      [{ id: { gte: 'b', lt: 'd' } }, 'bc'],
      [{ id: { in: ['a', 'd'] } }, 'ad'],
      [{ rank: { lt: 10 }, or: [{ done: true }, { label: 'bee', rank: 3 }, { id: 'c' }] }, 'a'],
    ]) {
      expect(idsOf(await store.list(notes, owner, { where })).join(''), JSON.stringify(where)).toBe(ids);
      expect(await store.count(notes, owner, where)).toBe(ids.length);
    }
    await store.removeWhere(notes, owner, { rank: { gte: 2 } });
    expect(idsOf(await store.list(notes, owner))).toEqual(['a', 'd']);
  });

  it('pages through ties in either direction, for one owner and for all', async () => {
    const { store } = shared;
    const [owner, other] = [await newOwner(), await newOwner()];
    await putAll(owner, { a: { rank: 2 }, b: { rank: 1 }, c: { rank: 2 }, d: {}, e: { rank: 2 }, f: { rank: 3 } });
    await putAll(other, { a: { label: 'paged' }, b: { label: 'paged' }, c: { label: 'paged' } });
    const ids = async (scope, query) =>
      idsOf(await collect(store.pages(notes, scope, { ...query, limit: 2 }))).join('');
    expect(await ids(owner, { orderBy: 'rank' })).toBe('bacef');
    expect(await ids(owner, { orderBy: 'rank', descending: true, where: { rank: { lt: 3 } } })).toBe('ecab');
    expect(await ids(owner, { descending: true })).toBe('fedcba');
    expect(await ids(EVERYONE, { where: { label: 'paged' } })).toBe('abc');
  });

  it('sums by group in the database', async () => {
    const { store } = shared;
    const owner = await newOwner();
    await putAll(owner, {
      a: { rank: 1.5, done: true },
      b: { rank: 2, done: true },
      c: { rank: 4 },
      d: { done: false },
    });
    const totals = await store.totals(notes, owner, { sum: 'rank', groupBy: 'done' });
    expect(totals.sort((a, b) => a.sum - b.sum)).toEqual([
      { group: false, count: 1, sum: 0 },
      { group: true, count: 2, sum: 3.5 },
      { group: null, count: 1, sum: 4 },
    ]);
    expect(await store.totals(notes, owner, { where: { rank: 9 }, sum: 'rank' })).toEqual([]);
  });

  it('finds due rows across owners, earliest first, and removes expired ones', async () => {
    const { store } = shared;
    const [first, second] = [await newOwner(), await newOwner()];
    await putAll(first, { a: { dueAt: 30, expiresAt: 10 }, b: { dueAt: 10, rank: 1, expiresAt: 11 }, c: {} });
    await putAll(second, { d: { dueAt: 20, rank: 1 }, e: { dueAt: 31 } });
    expect(idsOf(await store.due(notes, { upTo: 30, limit: 9 }))).toEqual(['b', 'd', 'a']);
    expect(await store.due(notes, { upTo: 30, limit: 0 })).toEqual([]);
    expect(idsOf(await store.due(notes, { upTo: 30, limit: 1, where: { rank: null } }))).toEqual(['a']);
    expect(await store.removeExpired(notes, 10)).toBe(false);
    expect(idsOf(await store.list(notes, first))).toEqual(['b', 'c']);
  });

  it('reads and removes more than a page', async () => {
    const { store } = shared;
    const owner = await newOwner();
    await store.transaction(async (transaction) => {
      for (let rank = 0; rank < 1100; rank++) await transaction.put(notes, owner, `${rank}`, { rank });
    });
    expect(await collect(store.pages(notes, owner))).toHaveLength(1100);
    await store.removeWhere(notes, owner);
    expect(await store.count(notes, owner)).toBe(0);
  });

  it('shows a snapshot none of the later writes', async () => {
    const { store, rival } = shared;
    const owner = await newOwner();
    await putAll(owner, { a: { rank: 1 } });
    const snapshot = await store.snapshot();
    await rival.put(notes, owner, 'a', { rank: 2 });
    await rival.put(tallies, owner, 'b', { id: 'b', count: 1 });
    expect([await snapshot.all(notes, owner), await snapshot.count(tallies, owner)]).toEqual([[{ rank: 1 }], 0]);
    await snapshot.close();
    expect(await store.get(notes, owner, 'a')).toEqual({ rank: 2 });
  });
});
