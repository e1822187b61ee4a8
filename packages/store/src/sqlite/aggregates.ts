import type { CoverageQuery, Grouping, Period } from '../aggregates.ts';
import { storable } from '../columns.ts';
import type { Scope } from '../query.ts';
import type { AnyTable } from '../table.ts';
import { type Sql, whereSql } from './queries.ts';
import { sqlValue } from './rows.ts';
import { quoted } from './schema.ts';

const FUNCTIONS = { sum: 'total', min: 'min', max: 'max' };

/** Selects the count, the columns of `by`, and then the figures. */
export function groupsSql(table: AnyTable, scope: Scope, { where, by, figures = {} }: Grouping): Sql {
  const { sql, params } = whereSql(scope, where);
  const computed = Object.values(figures).map(([name, column]) => `${FUNCTIONS[name]}(${quoted(column)})`);
  const selected = ['count(*)', ...by.map(quoted), ...computed];
  const grouping = by.length > 0 ? `GROUP BY ${by.map(quoted)}` : 'HAVING count(*) > 0';
  return { sql: `SELECT ${selected} FROM ${quoted(table.name)} WHERE ${sql} ${grouping}`, params };
}

const PERIODS: Record<Period, string> = {
  day: 'day',
  // Day 0 was a Thursday, and a remainder here takes the sign of what is divided.
  week: 'day - ((day + 3) % 7 + 7) % 7',
  month: "unixepoch(day * 86400, 'unixepoch', 'start of month') / 86400",
  range: '0',
};

/** In order of their starts, each span adds what lies past the furthest end before it. */
export function coverageSql(table: AnyTable, scope: Scope, query: CoverageQuery): Sql {
  const { spans, firstDay, lastDay, per, groupBy, regroup, also = [] } = query;
  const { sql, params } = whereSql(scope, query.where);
  const unstored = also.map((row) => [sqlValue(row.group), row.spans]);
  const pairs = [...(regroup ?? [])].flatMap(([value, groups]) => groups.map((group) => [value, group].map(storable)));
  return {
    sql: `WITH
      chosen (label, spans) AS (
        SELECT ${groupBy ? quoted(groupBy) : 'NULL'}, ${quoted(spans)} FROM ${quoted(table.name)} WHERE ${sql}
        UNION ALL SELECT value ->> 0, value -> 1 FROM json_each(?)),
      regrouping (was, label) AS MATERIALIZED (SELECT value ->> 0, value ->> 1 FROM json_each(?)),
      parts (label, day, start, finish, estimated) AS MATERIALIZED (
        SELECT ${regroup ? 'r' : 'c'}.label, s.value ->> 0, s.value ->> 1, s.value ->> 2, s.value ->> 3
        FROM chosen c ${regroup ? 'JOIN regrouping r ON r.was = c.label' : ''} CROSS JOIN jsonb_each(c.spans) s),
      reached AS (
        SELECT *, max(finish) OVER earlier AS covered, max(iif(estimated, NULL, finish)) OVER earlier AS certain
        FROM parts
        WINDOW earlier AS (PARTITION BY label ORDER BY start, day ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING))
      SELECT label, ${PERIODS[per]}, total(max(0, finish - max(start, ifnull(covered, start)))),
        total(iif(estimated, 0, max(0, finish - max(start, ifnull(certain, start)))))
      FROM reached WHERE day BETWEEN ? AND ? GROUP BY 1, 2`,
    params: [...params, JSON.stringify(unstored), JSON.stringify(pairs), firstDay, lastDay],
  };
}
