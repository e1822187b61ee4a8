export { isWithinHours, toMinutes, wallClock } from './hours.ts';
export { dateOfDay, dayOfDate, localDay, momentOn, nightsOf, splitByLocalDay, weekdayOf } from './local-days.ts';
export { mergeRanges, subtractRanges, touches, touchesMerged } from './ranges.ts';
export {
  CLOCK_SKEW_MS,
  DAY,
  END_OF_TIME,
  FOR_GOOD_DAYS,
  HOUR,
  isoTime,
  isoTimeOrNull,
  isWithin,
  localDate,
  MINUTE,
  SECOND,
  startOfDay,
  type TimeRange,
  WIDEST_OFFSET_MS,
} from './time.ts';
export { knownZone } from './zones.ts';
