import { HOUR, MINUTE } from '../time/time.ts';
import { minuteOfWeek } from './opening-hours.ts';

/** A night's sleep or a day's work. */
export const LONG_STAY_MS = 6 * HOUR;
/** Where each class of length but the last ends. */
const LENGTH_ENDS_MS = [12 * MINUTE, 45 * MINUTE, 3 * HOUR, LONG_STAY_MS];
export const LONGEST_CLASS = LENGTH_ENDS_MS.length;
const UNKNOWN_LENGTH = LONGEST_CLASS + 1;
const LENGTH_CLASSES = UNKNOWN_LENGTH + 1;

/** Someone's visits at one time of day spread over this many hours, as a standard deviation. */
const HOUR_SPREAD = 1.3;
const SAME_WEEKDAY_WEIGHT = 2.6;

export function lengthClassOf(ms: number): number {
  return LENGTH_ENDS_MS.filter((end) => ms >= end).length;
}

/**
 * One number for the hour of the week in which a visit began, and the class of its length. It is stored with each
 * visit, so a change to it needs a migration.
 */
export function slotOf(from: number, to: number | null, timeZone: string): number {
  const length = to === null || to <= from ? UNKNOWN_LENGTH : lengthClassOf(to - from);
  return Math.floor(minuteOfWeek(from, timeZone) / 60) * LENGTH_CLASSES + length;
}

export function lengthClassIn(slot: number): number {
  return slot % LENGTH_CLASSES;
}

/** How much a visit in `slot` speaks for one in this hour of the week. Over the hours of another weekday, it averages 1. */
export function timeLikeness(slot: number, hourOfWeek: number): number {
  const other = Math.floor(slot / LENGTH_CLASSES);
  const hoursLater = Math.abs(other - hourOfWeek) % 24;
  const hoursApart = Math.min(hoursLater, 24 - hoursLater);
  const isSameWeekday = Math.floor(other / 24) === Math.floor(hourOfWeek / 24);
  const density = Math.exp(-((hoursApart / HOUR_SPREAD) ** 2) / 2) / (HOUR_SPREAD * Math.sqrt(2 * Math.PI));
  return 24 * density * (isSameWeekday ? SAME_WEEKDAY_WEIGHT : 1);
}
