import { WEEKDAYS } from '@sojourn/core/geo';

const SETS: Record<string, string> = {
  [WEEKDAYS.join()]: 'every day',
  [WEEKDAYS.slice(0, 5).join()]: 'on weekdays',
  [WEEKDAYS.slice(5).join()]: 'at weekends',
};

/** "on weekdays", or "on Mon, Wed and Fri". */
export function formatWeekdays(days: readonly string[]): string {
  const chosen = WEEKDAYS.filter((day) => days.includes(day));
  const names = chosen.map((day) => day.charAt(0).toUpperCase() + day.slice(1));
  return SETS[chosen.join()] ?? `on ${new Intl.ListFormat('en-GB').format(names)}`;
}
