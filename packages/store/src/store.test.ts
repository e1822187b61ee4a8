import { readConfig } from '@sojourn/runtime/config';
import { positionOf } from '@sojourn/sources/files/values/positions';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { describeBackends } from '../../../test/support/backends.ts';
import { openStore } from './open.ts';
import { SYSTEM, sortableTime } from './table.ts';

const notes = { name: 'notes', orders: { rank: (note) => note.rank ?? null, label: (note) => note.label ?? null } };
const timers = { name: 'timers', dueAt: (timer) => timer.at, lane: (timer) => timer.lane };
const retries = { name: 'retries', dueAt: (retry) => retry.at };
const sessions = { name: 'sessions', expiresAt: (session) => session.until };
const crowd = { name: 'crowd', orders: { rank: (person) => person.rank ?? null } };
const schema = { tables: [notes, timers, retries, sessions, crowd], migrations: [] };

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
  '',
];

const idsOf = (rows) => rows.map(({ id }) => id);

describeBackends('the store', (backend) => {
  let installation;
  let store;
  let rival;
  let owners = 0;
  const newOwner = () => `user${owners++}`;
  const putAll = (table, owner, values) =>
    store.write(
      table,
      Object.entries(values).map(([id, value]) => ({ owner, id, expect: 'any', value })),
    );

  beforeAll(async () => {
    installation = await backend.create();
    const open = () => openStore(readConfig(installation.env).backend, schema);
    [store, rival] = await Promise.all([open(), open()]);
  });

  afterAll(async () => {
    await Promise.all([store?.close(), rival?.close()]);
    await installation?.dispose();
  });

  it('gives back what was put, and nothing once it is removed', async () => {
    const owner = newOwner();
    const value = { text: 'a', nested: { list: [1, 0.1, null, true] } };
    await store.put(notes, owner, 'a', { text: 'first' });
    await store.put(notes, owner, 'a', value);
    expect(await rival.get(notes, owner, 'a')).toEqual(value);
    await store.remove(notes, owner, 'a');
    await store.remove(notes, owner, 'a');
    expect(await rival.get(notes, owner, 'a')).toBeUndefined();
  });

  it('lines up a bulk read with its keys, missing and repeated ones included', async () => {
    const owner = newOwner();
    await putAll(notes, owner, { a: { n: 1 }, b: { n: 2 } });
    const keys = ['b', 'missing', 'a', 'b'].map((id) => ({ owner, id }));
    expect((await store.read(notes, keys)).map((row) => row?.value.n)).toEqual([2, undefined, 1, 2]);
  });

  it('keeps owners apart, also where one name starts with another', async () => {
    const names = ['ab', 'abc', 'ab0', 'ab-', 'ab/c', 'ab%2Fc', 'AB', SYSTEM];
    await Promise.all(names.map((owner) => store.put(notes, owner, 'c/d', { owner, rank: 1 })));
    await store.put(notes, 'ab/c', 'd', { owner: 'ab/c' });
    expect(await Promise.all([store.get(notes, 'ab', 'c/d'), store.get(notes, 'ab', 'c/c/d')])).toEqual([
      { owner: 'ab', rank: 1 },
      undefined,
    ]);
    const found = await Promise.all(names.map((owner) => store.all(notes, owner)));
    expect(found.map((values) => values.length)).toEqual([1, 1, 1, 1, 2, 1, 1, 1]);
    await store.removeWhere(notes, 'ab');
    expect(await Promise.all(names.map((owner) => store.count(notes, owner)))).toEqual([0, 1, 1, 1, 2, 1, 1, 1]);
  });

  it('keeps odd characters in ids, orders and values', async () => {
    const owner = newOwner();
    const valueFor = (text) => ({ label: text, [text]: `${text}\u0000\ud800` });
    await Promise.all(ODD_TEXTS.map((text) => store.put(notes, owner, text, valueFor(text))));
    expect(await Promise.all(ODD_TEXTS.map((text) => store.get(notes, owner, text)))).toEqual(ODD_TEXTS.map(valueFor));
    const inByteOrder = ODD_TEXTS.toSorted((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
    expect(idsOf(await store.list(notes, owner, { limit: 100 }))).toEqual(inByteOrder);
    expect(idsOf(await store.list(notes, owner, { order: 'label', limit: 100 }))).toEqual(inByteOrder);
  });

  it('never takes an id with a NUL or half a surrogate pair for another', async () => {
    const owner = newOwner();
    await putAll(notes, owner, { a: { n: 1 }, 'a\ufffd': { n: 2 } });
    const ids = ['a', 'a\u0000b', 'a\ud800'];
    expect(await Promise.all(ids.map((id) => store.get(notes, owner, id)))).toEqual([{ n: 1 }, undefined, undefined]);
    for (const id of ids.slice(1)) {
      await expect(store.remove(notes, owner, id)).rejects.toThrow('cannot be stored');
      await expect(store.put(notes, owner, id, { n: 3 })).rejects.toThrow('cannot be stored');
    }
    expect(await store.all(notes, owner)).toEqual([{ n: 1 }, { n: 2 }]);
  });

  it('says for each change in a bulk write whether it met its expectation', async () => {
    const owner = newOwner();
    const [a, b, c, d] = await putAll(notes, owner, { a: {}, b: {}, c: {}, d: {}, e: {} });
    const changes = [
      ['a', a, { n: 1 }],
      ['b', b + 1, { n: 1 }],
      ['c', c, null],
      ['d', d + 1, null],
      ['e', 'absent', { n: 1 }],
      ['f', 'absent', { n: 1 }],
      ['g', a, { n: 1 }],
      ['h', c, null],
    ].map(([id, expect, value]) => ({ owner, id, expect, value }));
    const versions = await store.write(notes, changes);
    expect(versions.map((version) => version !== null)).toEqual([true, false, true, false, false, true, false, false]);
    const rows = await store.list(notes, owner, { limit: 10 });
    expect(rows.map(({ id, value }) => `${id}${value.n ?? ''}`)).toEqual(['a1', 'b', 'd', 'e', 'f1']);
    expect(rows[0].version).toBe(versions[0]);
  });

  it('removes nothing when it expected no row', async () => {
    const owner = newOwner();
    await store.put(notes, owner, 'a', {});
    expect(await store.write(notes, [{ owner, id: 'a', expect: 'absent', value: null }])).toEqual([null]);
    expect(await store.get(notes, owner, 'a')).toEqual({});
  });

  it('applies concurrent writes to one row in the order made', async () => {
    const owner = newOwner();
    await Promise.all([1, 2, 3].map((n) => store.put(notes, owner, 'a', { n })));
    expect(await store.get(notes, owner, 'a')).toEqual({ n: 3 });
  });

  it('lets exactly one of many racing inserts claim each key', async () => {
    const owner = newOwner();
    const racers = [store, rival, store, rival];
    const claim = async (id) => {
      const won = await Promise.all(racers.map((racer, n) => racer.insert(notes, owner, id, { n })));
      expect(won.filter(Boolean)).toHaveLength(1);
      expect(await store.get(notes, owner, id)).toEqual({ n: won.indexOf(true) });
    };
    await Promise.all(Array.from({ length: 40 }, (_, i) => claim(`key${i}`)));
  });

  it('lets exactly one of two racing replacements win', async () => {
    const owner = newOwner();
    await store.put(notes, owner, 'a', { n: 0 });
    const row = await store.row(notes, owner, 'a');
    const results = await Promise.all([store.replace(notes, row, { n: 1 }), rival.replace(notes, row, { n: 2 })]);
    expect(results.filter(Boolean)).toEqual([await store.row(notes, owner, 'a')]);
  });

  it('does not let a stale writer bring back or overwrite a removed row', async () => {
    const owner = newOwner();
    await store.put(notes, owner, 'a', { n: 0 });
    const row = await store.row(notes, owner, 'a');
    await store.remove(notes, owner, 'a');
    expect(await store.replace(notes, row, { n: 1 })).toBeUndefined();
    expect(await store.insert(notes, owner, 'a', { n: 0 })).toBe(true);
    expect(await store.replace(notes, row, { n: 1 })).toBeUndefined();
  });

  it('loses no racing update', async () => {
    const owner = newOwner();
    const add = (racer) => racer.update(notes, owner, 'a', (note) => ({ n: (note?.n ?? 0) + 1 }));
    const results = await Promise.all(Array.from({ length: 12 }, (_, i) => add(i % 2 ? store : rival)));
    expect(results.map(({ n }) => n).sort((a, b) => a - b)).toEqual(Array.from({ length: 12 }, (_, i) => i + 1));
    expect(await store.update(notes, owner, 'a', () => undefined)).toEqual({ n: 12 });
    expect(await store.update(notes, owner, 'a', () => null)).toBeUndefined();
    expect(await store.count(notes, owner)).toBe(0);
  });

  it('lists, counts and removes ranges that include their start and exclude their end', async () => {
    const owner = newOwner();
    await putAll(notes, owner, { a: { rank: 10 }, b: { rank: 9 }, c: { rank: -1.5 }, d: {}, e: { rank: 1.8e12 } });
    const list = async (query) => idsOf(await store.list(notes, owner, { limit: 10, ...query })).join('');
    expect(await list({ from: 'b', to: 'e' })).toBe('bcd');
    expect(await list({ order: 'rank' })).toBe('cbae');
    expect(await list({ order: 'rank', from: 9, to: 1.8e12, descending: true })).toBe('ab');
    expect(await list({ limit: 0 })).toBe('');
    expect(await store.count(notes, owner, { order: 'rank', from: 9 })).toBe(3);
    await store.removeWhere(notes, owner, { order: 'rank', to: 10 });
    await store.removeWhere(notes, owner, { from: 'e' });
    expect(await list({})).toBe('ad');
    await store.put(notes, owner, 'a', {});
    expect(await list({ order: 'rank' })).toBe('');
  });

  it.each([
    [{}, 'abcdefg'],
    [{ descending: true }, 'gfedcba'],
    [{ order: 'rank' }, 'bdfaceg'],
    [{ order: 'rank', descending: true }, 'gecafdb'],
    [{ order: 'rank', from: 2 }, 'aceg'],
  ])('pages through ties with no gap or repeat: %j', async (query, expected) => {
    const owner = newOwner();
    await putAll(notes, owner, Object.fromEntries([...'abcdefg'].map((id, i) => [id, { rank: 2 - (i % 2) }])));
    let seen = '';
    for (let after; ; ) {
      const rows = await store.list(notes, owner, { ...query, after, limit: 2 });
      if (rows.length === 0) break;
      seen += idsOf(rows).join('');
      after = positionOf(notes, rows.at(-1), query.order);
    }
    expect(seen).toBe(expected);
  });

  it('reads more than a page for one owner, and for all', async () => {
    const ids = Array.from({ length: 1005 }, (_, i) => sortableTime(i));
    await putAll(crowd, 'many', Object.fromEntries(ids.map((id) => [id, {}])));
    await Promise.all(['few', SYSTEM].map((owner) => store.put(crowd, owner, 'only', { rank: 5 })));
    const [paged, scanned] = [[], []];
    for await (const rows of store.pages(crowd, 'many')) paged.push(...rows);
    for await (const rows of store.scan(crowd)) scanned.push(...rows);
    expect(idsOf(paged)).toEqual(ids);
    expect(new Set(scanned.map(({ owner, id }) => `${owner} ${id}`)).size).toBe(1007);
    expect((await store.scan(crowd, scanned[1003]).next()).value).toEqual(scanned.slice(1004));
    expect([await store.count(crowd), await store.count(crowd, undefined, { order: 'rank', to: 6 })]).toEqual([
      1007, 2,
    ]);
  });

  it('finds due rows across owners, earliest first, in the lanes asked for', async () => {
    await putAll(timers, 'x', { a: { at: 30, lane: 0 }, b: { at: 5, lane: 2 }, c: { at: null, lane: 0 } });
    await putAll(timers, 'y', { d: { at: 10, lane: 1 }, e: { at: 31, lane: 1 }, f: { at: 20, lane: 'mail' } });
    const due = async (lanes, limit = 10) => idsOf(await store.due(timers, { upTo: 30, lanes, limit })).join('');
    expect([await due([0, 1]), await due([0, 1, 2], 2), await due(['mail']), await due([])]).toEqual([
      'da',
      'bd',
      'f',
      '',
    ]);
    await putAll(retries, 'x', { a: { at: 2 }, b: { at: 1 }, c: { at: null }, d: { at: 4 } });
    expect(idsOf(await store.due(retries, { upTo: 3, limit: 10 }))).toEqual(['b', 'a']);
  });

  it('keeps the due index right through staged writes, whether or not they move the row in it', async () => {
    const lanes = ['staged'];
    await putAll(timers, 'z', { stays: { at: 7, lane: 'staged' }, moves: { at: 8, lane: 'staged' } });
    const [stays, moves] = await store.due(timers, { upTo: 10, lanes, limit: 10 });
    const staged = ({ owner, id, version, value }, change) =>
      store.stage(
        timers,
        { owner, id, expect: version, value: { ...value, ...change } },
        store.indexedOf(timers, value),
      );
    const writes = [staged(stays, { note: 'new' }), staged(moves, { at: 6 })];
    expect(await store.writeStaged(timers, writes)).toEqual([true, true]);
    expect(await store.writeStaged(timers, [staged(stays, { note: 'stale' })])).toEqual([false]);
    const due = await store.due(timers, { upTo: 7, lanes, limit: 10 });
    expect(due.map(({ value }) => value)).toMatchObject([{ at: 6 }, { at: 7, note: 'new' }]);
  });

  it('removes expired rows, a limited number at a time', async () => {
    await putAll(sessions, 'x', { a: { until: 1 }, b: { until: 2 }, c: { until: 3 }, d: { until: 4 } });
    await store.put(sessions, 'x', 'e', { until: null });
    const remove = () => store.removeExpired(sessions, 3, 2);
    expect([await remove(), await remove(), await remove()]).toEqual([2, 1, 0]);
    expect(idsOf(await store.list(sessions, 'x', { limit: 10 }))).toEqual(['d', 'e']);
  });

  it('refuses a huge row without failing the writes beside it', async () => {
    const owner = newOwner();
    const results = await Promise.allSettled([
      store.put(notes, owner, 'huge', { text: 'x'.repeat(5 * 1024 * 1024) }),
      store.put(notes, owner, 'large', { text: '日'.repeat(1024 * 1024) }),
    ]);
    expect(results.map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
    expect((await store.get(notes, owner, 'large')).text).toHaveLength(1024 * 1024);
  });

  it('replaces many rows at once, whether their indexed fields move or not, and whatever their text', async () => {
    const owner = newOwner();
    const before = Array.from({ length: 150 }, (_, n) => ({ owner, id: `${n}`, expect: 'absent', value: { rank: n } }));
    const versions = await store.write(crowd, before);
    const textOf = (n) => ODD_TEXTS[n % ODD_TEXTS.length];
    const after = before.map(({ id }, n) => {
      return { owner, id, expect: n === 4 ? 1 : versions[n], value: { rank: n % 2 ? -n : n, text: textOf(n) } };
    });
    expect((await store.write(crowd, after)).flatMap((version, n) => (version === null ? [n] : []))).toEqual([4]);
    const expected = after.map(({ value }, n) => (n === 4 ? { rank: 4 } : value)).sort((a, b) => a.rank - b.rank);
    expect((await store.list(crowd, owner, { order: 'rank', limit: 200 })).map(({ value }) => value)).toEqual(expected);
  });
});
