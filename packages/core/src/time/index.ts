export { touches } from './ranges.ts';
export {
  CLOCK_SKEW_MS,
  DAY,
  END_OF_TIME,
  HOUR,
  isoTime,
  isoTimeOrNull,
  isWithin,
  localDate,
  MINUTE,
  SECOND,
  type TimeRange,
} from './time.ts';
