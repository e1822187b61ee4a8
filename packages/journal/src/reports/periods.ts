import { DAY, dateOfDay, weekdayOf } from '@sojourn/core/time';
import type { Period } from '@sojourn/store';
import type { DayRange } from './selection.ts';

/** The days of the day, week or month that holds a day. */
export function periodAround(day: number, per: Exclude<Period, 'range'>): DayRange {
  if (per === 'day') return { firstDay: day, lastDay: day };
  if (per === 'week') return { firstDay: day - weekdayOf(day), lastDay: day - weekdayOf(day) + 6 };
  const firstDay = new Date(day * DAY).setUTCDate(1) / DAY;
  const first = new Date(firstDay * DAY);
  return { firstDay, lastDay: first.setUTCMonth(first.getUTCMonth() + 1) / DAY - 1 };
}

/** Names sort as their periods do. */
export function periodName(day: number, per: Period): string {
  if (per === 'range') return 'range';
  return per === 'month' ? dateOfDay(day).slice(0, 7) : dateOfDay(periodAround(day, per).firstDay);
}
