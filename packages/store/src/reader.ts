import { mapInSlices } from '@sojourn/runtime/time-slices';
import type { Coverage, CoverageQuery, Grouping } from './aggregates.ts';
import type { Batcher } from './batcher.ts';
import { columnsOf } from './columns.ts';
import type { StoredRow } from './port.ts';
import type { Comparison, DueQuery } from './query.ts';
import { type Aggregate, type Cursor, EVERYONE, type Query, type Scope, type Total, type Where } from './query.ts';
import type { AnyTable, Field, Key, Row, Scalar, Table } from './table.ts';

const PAGE_ROWS = 1000;
/** More rows than this are decoded in time slices, as they may be large polygons. */
const ROWS_AT_ONCE = 8;

type Cell<T, Name> = Name extends keyof T
  ? Exclude<T[Name], undefined> | (undefined extends T[Name] ? null : never)
  : Name extends 'id'
    ? string
    : Scalar | null;

function decoded<T>(row: StoredRow): Row<T> {
  return { owner: row.owner, id: row.id, version: row.version, value: row.decode() as T };
}

/** Where a listing by `orderBy` carries on after `row`. */
export function cursorAfter<T, D extends string>(table: Table<T, D>, row: Row<T>, orderBy?: string): Cursor {
  const column = columnsOf(table).find(({ name }) => name === orderBy);
  return { owner: row.owner, id: row.id, sort: column?.pick(row.value as Record<string, unknown>) as Scalar };
}

/**
 * Typed reads from either backend. Reads by key or by owner that are made at the same time share a round trip, so code
 * can be written for one user and run over many with `Promise.all`.
 */
export class Reader {
  protected readonly batcher: Batcher;

  constructor(batcher: Batcher) {
    this.batcher = batcher;
  }

  async row<T, D extends string>(table: Table<T, D>, owner: string, id: string): Promise<Row<T> | undefined> {
    const [found] = await this.batcher.read(table)([{ owner, id }]);
    return found && decoded(found);
  }

  read<T, D extends string>(table: Table<T, D>, keys: Key[]): Promise<(Row<T> | undefined)[]> {
    return Promise.all(keys.map(({ owner, id }) => this.row(table, owner, id)));
  }

  async get<T, D extends string>(table: Table<T, D>, owner: string, id: string): Promise<T | undefined> {
    return (await this.row(table, owner, id))?.value;
  }

  /** Everything that one owner has, in order of id. Only for tables in which that is bounded. */
  async all<T, D extends string>(table: Table<T, D>, owner: string): Promise<T[]> {
    return (await this.ownedRows(table, owner)).map(({ value }) => value);
  }

  /** By id, unless the query gives another order. */
  async list<T, D extends string>(table: Table<T, D>, scope: Scope, query: Query<Field<T, D>> = {}): Promise<Row<T>[]> {
    const hasEmptyChoice = Object.values(query.where ?? {}).some((test) => (test as Comparison)?.in?.length === 0);
    if (query.limit === 0 || hasEmptyChoice) return [];
    return (await this.batcher.adapter.find(table, scope, query as Query)).map(decoded<T>);
  }

  /** As `list`, but nothing is decoded, so a damaged row can be found too. */
  async keys(table: AnyTable, scope: Scope, query: Query): Promise<Key[]> {
    return (await this.batcher.adapter.find(table, scope, query)).map(({ owner, id }) => ({ owner, id }));
  }

  /** All that match, `limit` at a time. */
  async *pages<T, D extends string>(
    table: Table<T, D>,
    scope: Scope,
    query: Query<Field<T, D>> = {},
  ): AsyncGenerator<Row<T>[]> {
    const { limit = PAGE_ROWS } = query;
    for (let { after } = query; ; ) {
      const rows = await this.list(table, scope, { ...query, after, limit });
      const last = rows.at(-1);
      if (!last) return;
      after = cursorAfter(table, last, query.orderBy);
      yield rows;
      if (rows.length < limit) return;
    }
  }

  /** The rows of all owners whose `dueAt` is at most `upTo`, earliest first. */
  due<T, D extends string>(table: Table<T, D>, { upTo, limit, where }: DueQuery<Field<T, D>>): Promise<Row<T>[]> {
    const query: Query = { where: { ...(where as Where), dueAt: { lte: upTo } }, orderBy: 'dueAt', limit };
    return this.list(table, EVERYONE, query as Query<Field<T, D>>);
  }

  async count<T, D extends string>(table: Table<T, D>, scope: Scope, where?: Where<Field<T, D>>): Promise<number> {
    return (await this.totals(table, scope, { where }))[0]?.count ?? 0;
  }

  /** Counts and sums, in the database. */
  async totals<T, D extends string>(table: Table<T, D>, scope: Scope, query: Aggregate<Field<T, D>>): Promise<Total[]> {
    const { where, sum, groupBy } = query as Aggregate;
    const grouping: Grouping = { where, by: groupBy ? [groupBy] : [], figures: sum ? { sum: ['sum', sum] } : {} };
    return (await this.batcher.adapter.groups(table, scope, grouping, false)).map(
      (row) => ({ group: groupBy ? row[groupBy] : null, count: row.count, sum: row.sum ?? 0 }) as Total,
    );
  }

  /** For reports, which may go through years of rows. The groups come in no order. */
  groups<T, D extends string, By extends 'id' | D | (keyof T & string), Figure extends string = never>(
    table: Table<T, D>,
    scope: Scope,
    query: Grouping<NoInfer<'id' | D | (keyof T & string)>, By, Figure>,
  ): Promise<({ count: number } & { [Name in By]: Cell<T, Name> } & Record<Figure, Scalar | null>)[]> {
    return this.batcher.adapter.groups(table, scope, query as Grouping, true) as never;
  }

  /** For reports: how much time rows cover, in no order. */
  coverage<T, D extends string>(
    table: Table<T, D>,
    scope: Scope,
    query: CoverageQuery<Field<T, D>>,
  ): Promise<Coverage[]> {
    return this.batcher.adapter.coverage(table, scope, query as CoverageQuery);
  }

  protected async ownedRows<T, D extends string>(table: Table<T, D>, owner: string): Promise<Row<T>[]> {
    const [rows = []] = await this.batcher.readOwned(table)([owner]);
    return rows.length > ROWS_AT_ONCE ? mapInSlices(`${owner} rows`, rows, decoded<T>) : rows.map(decoded<T>);
  }
}
