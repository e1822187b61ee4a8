import type { Time } from './selection.ts';

export interface Sum extends Time {
  /** The seconds that more than one row holds. The rows, less this, add up to `seconds`. */
  overlap: number;
}

function nearest(seconds: number, stepSeconds: number): number {
  return Math.round(seconds / stepSeconds) * stepSeconds;
}

export function sumOf<Item>(items: Item[], amountOf: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + amountOf(item), 0);
}

export function rounded({ seconds, estimated }: Time, stepSeconds: number): Time {
  return { seconds: nearest(seconds, stepSeconds), estimated: nearest(estimated, stepSeconds) };
}

/**
 * A period's total, given its exact rows and the length of their union. It is the sum of the rounded rows, less their
 * rounded overlap, so that a reader can check it. Rounding never takes it below one row.
 */
export function totalOf(rows: Time[], union: Time, stepSeconds: number): Sum {
  const total = (field: keyof Time): number => {
    const each = rows.map((row) => nearest(row[field], stepSeconds));
    const overlap = nearest(Math.max(0, sumOf(rows, (row) => row[field]) - union[field]), stepSeconds);
    const longest = each.reduce((a, b) => Math.max(a, b), 0);
    const least = Math.min(longest, nearest(union[field], stepSeconds));
    return Math.max(least, sumOf(each, Number) - overlap);
  };
  const seconds = total('seconds');
  const overlap = sumOf(rows, (row) => nearest(row.seconds, stepSeconds)) - seconds;
  return { seconds, estimated: Math.min(seconds, total('estimated')), overlap };
}
