import { WEEKDAYS } from '../geo/place.ts';
import { toMinutes, wallClock } from '../time/hours.ts';

const DAY_MINUTES = 24 * 60;
const WEEK_MINUTES = 7 * DAY_MINUTES;
/** People come a little early, and are let stay a little late. */
const GRACE_MINUTES = 20;

const DAYS = ['mo', 'tu', 'we', 'th', 'fr', 'sa', 'su'];
const DAY = `(?:${DAYS.join('|')}|ph)`;
const SPAN = String.raw`\d\d:\d\d-\d\d:\d\d`;
const RULE = new RegExp(`^(${DAY}(?:[-,]${DAY})*)? ?(off|closed|${SPAN}(?:,${SPAN})*)$`);

type Span = [opens: number, closes: number];

/** From Monday's midnight, on a zone's clocks. */
export function minuteOfWeek(time: number, timeZone: string): number {
  const { day, clock } = wallClock(time, timeZone);
  return WEEKDAYS.indexOf(day) * DAY_MINUTES + toMinutes(clock);
}

/** Public holidays are left out, as their dates are unknown. */
function daysOf(list: string): number[] {
  const days: number[] = [];
  for (const range of list.split(',')) {
    const [first, last] = [DAYS.indexOf(range.slice(0, 2)), DAYS.indexOf(range.slice(-2))];
    for (let step = 0; first >= 0 && step <= (last - first + 7) % 7; step++) days.push((first + step) % 7);
  }
  return days;
}

function spanOf(text: string): Span {
  const [opens = 0, closes = 0] = text.split('-').map(toMinutes);
  return [opens, closes > opens ? closes : closes + DAY_MINUTES];
}

/** Each weekday's spans. Undefined unless the whole text is weekdays and times. */
function readWeek(openingHours: string): Span[][] | undefined {
  const tidied = openingHours.toLowerCase().replace(/ ?([-,;]) ?/g, '$1');
  const week: Span[][] = DAYS.map(() => []);
  for (const group of tidied.split(';').filter((text) => text.trim())) {
    // A rule after a semicolon replaces the earlier ones for its days, and one after a comma adds to them.
    for (const [index, rule] of group.split(/(?<=\d|off|closed),(?=[a-z])/).entries()) {
      const [, days = 'mo-su', times] = RULE.exec(rule.trim()) ?? [];
      if (!times) return undefined;
      const spans = times.includes(':') ? times.split(',').map(spanOf) : [];
      for (const day of daysOf(days))
        week[day] = index > 0 && spans.length > 0 ? [...(week[day] ?? []), ...spans] : spans;
    }
  }
  // "PH off" alone says nothing of other days.
  return week.some((spans) => spans.length > 0) ? week : undefined;
}

/** Whether OpenStreetMap's `opening_hours` say that it is closed then. Seasons, dates and remarks count as unknown. */
export function isClosed(openingHours: string, minute: number): boolean {
  const isOpen = readWeek(openingHours)?.some((spans, day) =>
    spans.some(([opens, closes]) => {
      const sinceOpening = (minute - day * DAY_MINUTES - opens + GRACE_MINUTES + WEEK_MINUTES) % WEEK_MINUTES;
      return sinceOpening < closes - opens + 2 * GRACE_MINUTES;
    }),
  );
  return isOpen === false;
}
