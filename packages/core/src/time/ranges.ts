import type { TimeRange } from './time.ts';

/** In order of time, with those joined that overlap or lie at most `gapMs` apart. */
export function mergeRanges(ranges: readonly TimeRange[], gapMs = 0): TimeRange[] {
  const merged: TimeRange[] = [];
  for (const { from, to } of ranges.toSorted((a, b) => a.from - b.from)) {
    const last = merged.at(-1);
    if (last && from <= last.to + gapMs) last.to = Math.max(last.to, to);
    else merged.push({ from, to });
  }
  return merged;
}

/** Whether the range holds any moment from `from` to `to`, both included. */
export function touches(range: TimeRange, from: number, to = from): boolean {
  return range.from <= to && range.to > from;
}

/** Whether `touches` is true of any of the ranges, which must come from `mergeRanges`. It uses a binary search. */
export function touchesMerged(ranges: readonly TimeRange[], from: number, to = from): boolean {
  let [low, high] = [0, ranges.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((ranges[middle] as TimeRange).to <= from) low = middle + 1;
    else high = middle;
  }
  return (ranges[low]?.from ?? Number.POSITIVE_INFINITY) <= to;
}

export function isSameRange(a: TimeRange, b: TimeRange): boolean {
  return a.from === b.from && a.to === b.to;
}

/** What is left of a range without the others, in order of time. Each part keeps the range's other fields. */
export function subtractRanges<Range extends TimeRange>(range: Range, others: readonly TimeRange[]): Range[] {
  const parts: Range[] = [];
  let { from } = range;
  for (const other of mergeRanges(others.filter((one) => one.from < range.to && one.to > range.from))) {
    if (other.from > from) parts.push({ ...range, from, to: other.from });
    from = other.to;
  }
  return from < range.to ? [...parts, { ...range, from }] : parts;
}
