import { expect, it } from 'vitest';
import { describeBackends } from '../../../test/support/backends.ts';
import { idsOf, notes, shifts, useStores } from './support.ts';

const dayOf = (date) => Date.parse(date) / 86_400_000;

describeBackends('aggregates', (backend) => {
  const shared = useStores(backend);

  /** Stores a row for each `[site, ...spans]`. Gives a function that measures them, as "GROUP PERIOD LENGTH CERTAIN". */
  async function stored(...rows) {
    const owner = await shared.newOwner();
    await Promise.all(rows.map(([site, ...parts], id) => shared.store.put(shifts, owner, `${id}`, { site, parts })));
    return async (query) => {
      const whole = { spans: 'spans', firstDay: -99_999, lastDay: 99_999, per: 'range' };
      const found = await shared.store.coverage(shifts, owner, { ...whole, ...query });
      return found.map(({ group, period, length, certain }) => `${group} ${period} ${length} ${certain}`).sort();
    };
  }

  it('groups by several columns, with the least, the greatest and the sum of others', async () => {
    const owner = await shared.newOwner();
    await shared.putAll(owner, {
      a: { label: '$x', done: true, rank: 1, extra: ['p'] },
      b: { label: '$x', done: true, rank: 5, extra: ['p'] },
      c: { done: false, dueAt: 1 },
    });
    const figures = { least: ['min', 'rank'], most: ['max', 'rank'], all: ['sum', 'rank'] };
    const groups = await shared.store.groups(notes, owner, { by: ['upper', 'done', 'extra'], figures });
    expect(groups.sort((a, b) => a.count - b.count)).toEqual([
      { count: 1, upper: null, done: false, extra: null, least: null, most: null, all: 0 },
      { count: 2, upper: '$X', done: true, extra: ['p'], least: 1, most: 5, all: 6 },
    ]);
    const others = { id: { nin: ['a'] }, extra: { ne: null } };
    expect(await shared.store.groups(notes, owner, { where: others, by: ['id'] })).toEqual([{ count: 1, id: 'b' }]);
    expect(await shared.store.groups(notes, owner, { where: { rank: { in: [] } }, by: [] })).toEqual([]);
    expect(idsOf(await shared.store.list(notes, owner, { where: { rank: { nin: [1] } } }))).toEqual(['b', 'c']);
  });

  it('counts shared time once, and as certain where any span is', async () => {
    await stored(['a', [0, 0, 1000, 0]]);
    const measure = await stored(
      ['a', [0, 0, 50, 0], [0, 50, 100, 1]],
      ['a', [0, 10, 20, 0]],
      ['a', [0, 60, 70, 0]],
      ['b', [0, 90, 120, 0]],
      [undefined, [0, 200, 201, 0]],
      ['empty'],
    );
    expect(await measure({})).toEqual(['null 0 121 91']);
    expect(await measure({ groupBy: 'site' })).toEqual(['a 0 100 60', 'b 0 30 30', 'null 0 1 1']);
    expect(await measure({ where: { site: 'none' } })).toEqual([]);
  });

  it('regroups rows, with those that are not stored', async () => {
    const measure = await stored(['$a', [0, 0, 10, 0]], ['b', [0, 5, 20, 0]], ['c', [0, 0, 99, 0]]);
    const regroup = new Map(Object.entries({ $a: ['$x', '007'], b: ['$x'] }));
    const also = [{ group: '$a', spans: [[0, 15, 30, 1]] }];
    expect(await measure({ groupBy: 'site', regroup, also })).toEqual(['$x 0 30 20', '007 0 25 10']);
  });

  it('gives each period its first day, and a day the same figure in any range', async () => {
    const [sunday, monday, old] = ['2025-08-31', '2025-09-01', '1969-12-25'].map(dayOf);
    const measure = await stored(['a', [sunday, 0, 10, 0]], ['a', [monday, 7, 12, 0]], ['a', [old, -9, -8, 0]]);
    const expected = (...dates) => [1, 10, 2].map((sum, n) => `null ${dayOf(dates[n])} ${sum} ${sum}`);
    expect(await measure({ per: 'week' })).toEqual(expected('1969-12-22', '2025-08-25', '2025-09-01'));
    expect(await measure({ per: 'month' })).toEqual(expected('1969-12-01', '2025-08-01', '2025-09-01'));
    expect(await measure({ per: 'day', firstDay: monday, lastDay: monday })).toEqual([`null ${monday} 2 2`]);
  });
});
