import { isUsablePosition } from '@sojourn/core/geo';
import { MINUTE } from '@sojourn/core/time';
import type { CheckIn } from './port.ts';
import { oneLine } from './template.ts';

/** An event needs an end, and a visit that is still open has none. */
const OPEN_VISIT_MS = 30 * MINUTE;

export interface CalendarEntry extends Pick<CheckIn, 'id' | 'place' | 'note' | 'arrivedAt' | 'leftAt'> {
  trial?: boolean;
  weak?: boolean;
  /** In a group's calendar: the name of the member. */
  person?: string;
  message?: string;
  /** Must rise whenever the entry changes. */
  sequence?: number;
}

export function entryTitle({ place, trial, person, weak }: CalendarEntry): string {
  if (person !== undefined) return `${oneLine(person)} ${weak ? 'probably ' : ''}at ${oneLine(place.name)}`;
  return `${trial ? 'Trial: ' : ''}${oneLine(place.name)}`;
}

/** The note, unless the message holds it already, then the message and any credit. */
export function entryDescription({ note = '', message = '', place }: CalendarEntry): string {
  const parts = [message.includes(oneLine(note)) ? '' : note, message, place.credit];
  return parts.filter(Boolean).join('\n').split('\n').map(oneLine).join('\n');
}

export function entryEnd({ arrivedAt, leftAt }: CalendarEntry): number {
  return leftAt === null ? arrivedAt + OPEN_VISIT_MS : Math.max(leftAt, arrivedAt + MINUTE);
}

/** An iCalendar file with an event for each visit. The same entries always give the same text. */
export async function buildCalendar(name: string, entries: CalendarEntry[]): Promise<string> {
  const { default: ICAL } = await import('ical.js');
  // The library leaves the space that starts a folded line out of its count.
  ICAL.foldLength = 74;
  const utc = (time: number): string => `${new Date(time).toISOString().slice(0, 19)}Z`;
  const eventOf = (entry: CalendarEntry): unknown[] => [
    'vevent',
    [
      ['uid', {}, 'text', `${entry.id}@sojourn`],
      ['dtstamp', {}, 'date-time', utc(entry.leftAt ?? entry.arrivedAt)],
      ['dtstart', {}, 'date-time', utc(entry.arrivedAt)],
      ['dtend', {}, 'date-time', utc(entryEnd(entry))],
      ['sequence', {}, 'integer', entry.sequence ?? 0],
      ['summary', {}, 'text', entryTitle(entry)],
      ['location', {}, 'text', oneLine(entry.place.name)],
      ...(isUsablePosition(entry.place)
        ? [['geo', {}, 'float', [entry.place.lat.toFixed(6), entry.place.lon.toFixed(6)]]]
        : []),
      ...(entryDescription(entry) ? [['description', {}, 'text', entryDescription(entry)]] : []),
      ['class', {}, 'text', 'PRIVATE'],
      ['transp', {}, 'text', 'TRANSPARENT'],
    ],
    [],
  ];
  const properties = [
    ['version', {}, 'text', '2.0'],
    ['prodid', {}, 'text', '-//Sojourn//Check-ins//EN'],
    ['x-wr-calname', {}, 'text', oneLine(name)],
  ];
  return ICAL.stringify(['vcalendar', properties, entries.map(eventOf)]);
}

/** Throws unless the text parses as iCalendar. */
export async function checkCalendar(text: string): Promise<void> {
  const { default: ICAL } = await import('ical.js');
  ICAL.parse(text);
}
