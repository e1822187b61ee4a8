import { WEEKDAYS } from '../format/calendar.ts';

export function clockOf(hour: number): string {
  return `${String(hour).padStart(2, '0')}:00`;
}

/** Neighbours that are equal, as one run each. `end` is the index after its last. */
function runsOf<Value>(values: Value[]): { value: Value; start: number; end: number }[] {
  const starts = [...values.keys()].filter((index) => index === 0 || values[index] !== values[index - 1]);
  return starts.map((start, run) => ({ value: values[start] as Value, start, end: starts[run + 1] ?? values.length }));
}

/** "Monday to Friday 09:00–17:00; Sunday all day": the hours that hold over half as much as the fullest. */
export function usualHoursOf(hours: number[][]): string {
  const half = Math.max(...hours.flat()) / 2;
  const days = hours.map((day) =>
    runsOf(day.map((seconds) => seconds > half))
      .filter(({ value }) => value)
      .map(({ start, end }) => (end - start === day.length ? 'all day' : `${clockOf(start)}–${clockOf(end)}`))
      .join(' and '),
  );
  return runsOf(days)
    .filter(({ value }) => value)
    .map(({ value, start, end }) => {
      const last = end - start === 1 ? '' : ` ${end - start === 2 ? 'and' : 'to'} ${WEEKDAYS[end - 1]}`;
      return `${WEEKDAYS[start]}${last} ${value}`;
    })
    .join('; ');
}
