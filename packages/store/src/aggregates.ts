import type { Where } from './query.ts';
import type { Scalar, Span } from './table.ts';

export interface Grouping<Name extends string = string, By extends Name = Name, Figure extends string = string> {
  where?: Where<Name>;
  /** Rows that agree in all of these form a group. With none, all rows do. */
  by: By[];
  figures?: Record<Figure, ['sum' | 'min' | 'max', Name]>;
}

/** Its count, the columns that it is grouped by, and its figures. Null stands for an empty field. */
export type Group = Record<string, unknown> & { count: number };

export type Period = 'day' | 'week' | 'month' | 'range';

/** Measures the union of rows' spans, for each group and period. */
export interface CoverageQuery<Name extends string = string> {
  where?: Where<Name>;
  /** A derived column of spans. */
  spans: Name;
  /** Both included. Spans of other days still cover time, so that a day's figure does not depend on the range. */
  firstDay: number;
  lastDay: number;
  per: Period;
  groupBy?: Name;
  /** For each value of `groupBy`, the groups that its rows count in. Other rows count in none. */
  regroup?: Map<string, string[]>;
  /** Counted as rows that match `where`. For spans that depend on the present, and so cannot be stored. */
  also?: { group: Scalar | null; spans: Span[] }[];
}

/** Time that several spans of a group share counts once, on the day of the one that began first. */
export interface Coverage {
  group: Scalar | null;
  /** Its first day, where a week starts on Monday. 0 for a whole range. */
  period: number;
  length: number;
  /** The length of the union of those spans that are not estimated. */
  certain: number;
}
