import type { Statement, Value } from '@sojourn/sqlite/database';
import { type Condition, conditionsOf, EVERYONE, type Query, type Scope, type Where } from '../query.ts';
import type { AnyTable, Scalar } from '../table.ts';
import { sqlValue, statementsOf } from './rows.ts';
import { quoted } from './schema.ts';

export type Sql = Required<Pick<Statement, 'sql' | 'params'>>;

const OPERATORS = { eq: '=', ne: 'IS NOT', gt: '>', gte: '>=', lt: '<', lte: '<=' };

function joined(parts: Sql[], word: 'AND' | 'OR'): Sql {
  const sql = parts.map((part) => part.sql).join(` ${word} `) || String(word === 'AND');
  return { sql: `(${sql})`, params: parts.flatMap(({ params }) => params) };
}

function conditionSql(condition: Condition): Sql {
  if ('anyOf' in condition)
    return joined(
      condition.anyOf.map((all) => joined(all.map(conditionSql), 'AND')),
      'OR',
    );
  const { field, operator, operand } = condition;
  const column = quoted(field);
  if (operand === null) return { sql: `${column} ${operator === 'ne' ? 'IS NOT' : 'IS'} NULL`, params: [] };
  if (operator === 'contains') return { sql: `instr(${column}, ?) > 0`, params: [sqlValue(operand)] };
  if (operator !== 'in' && operator !== 'nin')
    return { sql: `${column} ${OPERATORS[operator]} ?`, params: [sqlValue(operand)] };
  const list = JSON.stringify((operand as Scalar[]).map(sqlValue));
  const isListed = `${column} IN (SELECT value FROM json_each(?))`;
  return { sql: operator === 'in' ? isListed : `(${isListed}) IS NOT TRUE`, params: [list] };
}

function filtersOf(scope: Scope, where?: Where): Sql[] {
  return conditionsOf(scope === EVERYONE ? where : { owner: scope, ...where }).map(conditionSql);
}

export function findSql(table: AnyTable, scope: Scope, { where, orderBy, descending, after, limit }: Query): Sql {
  const keys: [string, unknown][] = orderBy ? [[orderBy, after?.sort]] : [];
  if (scope === EVERYONE && !orderBy) keys.push(['owner', after?.owner]);
  if (scope !== EVERYONE || !orderBy) keys.push(['id', after?.id]);
  const columns = keys.map(([name]) => quoted(name));
  const past = descending ? '<' : '>';
  let filters = filtersOf(scope, where);
  if (orderBy) filters.push({ sql: `${quoted(orderBy)} IS NOT NULL`, params: [] });
  if (after) {
    // The index seek must use the cursor. A unary plus keeps SQLite from seeking by the range's own bound instead.
    const edge = `${columns[0]} ${past}`;
    filters = filters.map((filter) => (filter.sql.startsWith(edge) ? { ...filter, sql: `+${filter.sql}` } : filter));
    filters.push({
      sql: `(${columns}) ${past} (${columns.map(() => '?')})`,
      params: keys.map(([, at]) => sqlValue(at)),
    });
  }
  const { sql, params } = joined(filters, 'AND');
  const name = quoted(table.name);
  const order = `ORDER BY ${columns.map((column) => `${column} ${descending ? 'DESC' : 'ASC'}`)}`;
  // The inner query works on index entries where it can, so that only the chosen rows are fetched.
  const chosen = `SELECT rowid FROM ${name} WHERE ${sql} ${order} LIMIT ?`;
  return {
    sql: `SELECT ${statementsOf(table).columns} FROM ${name} t NOT INDEXED WHERE rowid IN (${chosen}) ${order}`,
    params: [...params, limit ?? -1],
  };
}

export function whereSql(scope: Scope, where?: Where): Sql {
  return joined(filtersOf(scope, where), 'AND');
}

export function removeSql(table: AnyTable, scope: Scope, where: Where, limit: Value): Sql {
  const { sql, params } = whereSql(scope, where);
  const name = quoted(table.name);
  return {
    sql: `DELETE FROM ${name} WHERE rowid IN (SELECT rowid FROM ${name} WHERE ${sql} LIMIT ?) RETURNING 1`,
    params: [...params, limit],
  };
}
