import type { Document } from 'mongodb';
import type { CoverageQuery, Grouping, Period } from '../aggregates.ts';
import { storable } from '../columns.ts';
import type { Scope } from '../query.ts';
import { filtersOf } from './queries.ts';

const DAY_MS = 86_400_000;

const orNull = (field: string): Document => ({ $ifNull: [`$${field}`, null] });

export function groupsPipeline(scope: Scope, { where, by, figures = {} }: Grouping): Document[] {
  const computed = Object.entries(figures).map(([figure, [name, field]]) => [figure, { [`$${name}`]: `$${field}` }]);
  const key = Object.fromEntries(by.map((field) => [field, orNull(field)]));
  return [
    { $match: { $and: filtersOf(scope, where) } },
    { $group: { _id: key, count: { $sum: 1 }, ...Object.fromEntries(computed) } },
    { $replaceWith: { $mergeObjects: ['$$ROOT', '$_id'] } },
    { $unset: '_id' },
  ];
}

function periodOf(per: Period): unknown {
  if (per === 'range') return { $literal: 0 };
  const date = { $toDate: { $toLong: { $multiply: ['$day', DAY_MS] } } };
  return { $divide: [{ $toLong: { $dateTrunc: { date, unit: per, startOfWeek: 'monday' } } }, DAY_MS] };
}

function regrouped(regroup: Map<string, string[]>): Document[] {
  const position = { $indexOfArray: [{ $literal: [...regroup.keys()].map(storable) }, '$group'] };
  // A value that is not found has the position -1, which is that of the empty list at the end.
  const groups = [...regroup.values(), []].map((list) => list.map(storable));
  return [{ $set: { group: { $arrayElemAt: [{ $literal: groups }, position] } } }, { $unwind: '$group' }];
}

/** In order of their starts, each span adds what lies past the furthest end before it. */
export function coveragePipeline(scope: Scope, query: CoverageQuery): Document[] {
  const { where, spans, firstDay, lastDay, per, groupBy, regroup, also = [] } = query;
  const unstored = also.map((row) => ({ ...row, group: storable(row.group) }));
  const [day, start, finish, estimated] = [0, 1, 2, 3].map((position) => ({ $arrayElemAt: ['$spans', position] }));
  const window = { documents: ['unbounded', -1] };
  const past = (end: string): Document => ({ $max: [0, { $subtract: ['$finish', { $max: ['$start', end] }] }] });
  return [
    { $match: { $and: filtersOf(scope, where) } },
    { $project: { _id: 0, group: groupBy ? orNull(groupBy) : { $literal: null }, spans: `$${spans}` } },
    ...(also.length > 0 ? [{ $unionWith: { pipeline: [{ $documents: { $literal: unstored } }] } }] : []),
    ...(regroup ? regrouped(regroup) : []),
    { $unwind: '$spans' },
    { $project: { group: 1, day, start, finish, estimated } },
    {
      $setWindowFields: {
        partitionBy: '$group',
        sortBy: { start: 1, day: 1 },
        output: {
          covered: { $max: '$finish', window },
          certain: { $max: { $cond: ['$estimated', null, '$finish'] }, window },
        },
      },
    },
    { $match: { day: { $gte: firstDay, $lte: lastDay } } },
    {
      $group: {
        _id: { group: '$group', period: periodOf(per) },
        length: { $sum: past('$covered') },
        certain: { $sum: { $cond: ['$estimated', 0, past('$certain')] } },
      },
    },
    { $project: { _id: 0, group: '$_id.group', period: '$_id.period', length: 1, certain: 1 } },
  ];
}
