import { FOR_GOOD_DAYS } from '@sojourn/core/time';
import { formatCount } from './amounts.ts';

export function isForGood(days: number): boolean {
  return days >= FOR_GOOD_DAYS;
}

/** A history period: "14 days" or "2 years". */
export function formatPeriod(days: number): string {
  return days % 365 === 0 ? formatCount(days / 365, 'year') : formatCount(days, 'day');
}
