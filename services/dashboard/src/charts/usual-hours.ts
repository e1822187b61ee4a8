import { WEEKDAYS } from '../format/calendar.ts';

export function clockOf(hour: number): string {
  return `${String(hour).padStart(2, '0')}:00`;
}

/** Each unbroken run of true values. `end` is the index after its last. */
function runsOf(flags: boolean[]): { start: number; end: number }[] {
  const starts = [...flags.keys()].filter((index) => flags[index] && !flags[index - 1]);
  return starts.map((start) => ({ start, end: [...flags, false].indexOf(false, start) }));
}

/** "Monday to Wednesday and Friday", given whether each weekday is one of them. */
function nameOfDays(isNamed: boolean[]): string {
  const names = runsOf(isNamed).flatMap(({ start, end }) =>
    end - start > 2 ? `${WEEKDAYS[start]} to ${WEEKDAYS[end - 1]}` : WEEKDAYS.slice(start, end),
  );
  return new Intl.ListFormat('en-GB').format(names);
}

/** "Monday to Friday 09:00–17:00; Sunday all day": the hours that hold over half as much as the fullest. */
export function usualHoursOf(hours: number[][]): string {
  const half = Math.max(...hours.flat()) / 2;
  const days = hours.map((day) =>
    runsOf(day.map((seconds) => seconds > half))
      .map(({ start, end }) => (end - start === day.length ? 'all day' : `${clockOf(start)}–${clockOf(end)}`))
      .join(' and '),
  );
  return [...new Set(days)]
    .filter(Boolean)
    .map((usual) => `${nameOfDays(days.map((each) => each === usual))} ${usual}`)
    .join('; ');
}
