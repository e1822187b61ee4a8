import { formatStay } from '../../format/amounts.ts';
import { formatDate, formatDateTime, formatTime } from '../../format/time.ts';
import type { Tone } from '../../map/types.ts';
import type { Visit } from './queries.ts';

const STATUSES = { asking: 'Waiting for your yes', declined: 'You said no', expired: 'Not answered' };

export function statusLabelOf({ status, origin, number }: Visit): string {
  if (status !== 'checked-in') return STATUSES[status];
  if (origin === 'trial') return 'Trial';
  return number === null ? 'Imported' : `#${number}`;
}

/** A day's stops are lettered, so that none is taken for a check-in's number: A to Z, then AA. */
export function letterOf(index: number): string {
  return (index >= 26 ? letterOf(Math.floor(index / 26) - 1) : '') + String.fromCharCode(65 + (index % 26));
}

export function toneOf({ status, origin }: Visit): Tone {
  if (status === 'asking') return 'amber';
  if (origin === 'trial') return 'violet';
  return status === 'checked-in' ? 'sea' : 'grey';
}

/** "09:30 – 10:15 · 45 min", in the place's zone. A time that is not on `day` there has its date. */
export function spanOf({ arrivedAt, leftAt, duration, leftUncertain, origin, place }: Visit, day?: string): string {
  const { timeZone } = place;
  const on = (time: string, date: string | undefined): string =>
    formatDate(time, timeZone) === date ? formatTime(time, timeZone) : formatDateTime(time, timeZone);
  const from = on(arrivedAt, day);
  if (leftAt === null) return origin === 'detected' ? `Since ${from}` : from;
  const to = on(leftAt, formatDate(arrivedAt, timeZone));
  return `${from} – ${to} · ${leftUncertain ? 'about ' : ''}${formatStay(duration ?? 0)}`;
}

export function remarksOn({ origin, weak, late, logOnly, corrected, leftUncertain }: Visit): string {
  return [
    origin === 'trial' && 'A simulated visit: it takes no number, and goes nowhere that others can see.',
    origin === 'manual' && 'You checked in by hand.',
    origin === 'imported' && 'It comes from an import, and is sent nowhere.',
    weak && 'It rests on a single fix and silence.',
    late && origin === 'detected' && 'It was found after the fact.',
    logOnly && origin !== 'imported' && 'It is only recorded, and sent nowhere.',
    leftUncertain && 'The phone was silent around the departure.',
    corrected && 'You corrected it.',
  ]
    .filter(Boolean)
    .join(' ');
}
