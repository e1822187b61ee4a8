import { formatStay } from '../../format/amounts.ts';
import { formatClock, formatDate, formatDateTime, formatTime } from '../../format/time.ts';
import type { Tone } from '../../map/types.ts';
import type { Listing } from './entry.tsx';
import type { Visit } from './queries.ts';

const STATUSES = { asking: 'Waiting for your yes', declined: 'You said no', expired: 'Not answered' };

export const UNANNOUNCED = {
  cooldown: { label: 'In the cooldown', remark: 'You arrived within the cooldown, so it is no check-in.' },
  hours: { label: 'Outside the hours', remark: 'You arrived outside the hours, so it is no check-in.' },
};

export function statusLabelOf({ status, origin, number, automatic, unannounced }: Visit): string {
  if (status !== 'checked-in') return STATUSES[status];
  if (origin === 'trial') return 'Trial';
  if (number !== null) return automatic ? `#${number} · a guess` : `#${number}`;
  if (unannounced) return UNANNOUNCED[unannounced].label;
  return origin === 'imported' ? 'Imported' : '';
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

interface Span extends Pick<Visit, 'arrivedAt' | 'leftAt' | 'duration'> {
  timeZone: string;
  leftUncertain?: boolean;
  /** With no departure, it is still going on. */
  isTracked: boolean;
}

type Setting = Pick<Listing, 'day' | 'timeZone'>;

/** "09:30 – 10:15 · 45 min", in its own zone. A time that is not on the list's day there has its date. */
export function spanOf(span: Span, list: Setting): string {
  const { arrivedAt, leftAt, duration, leftUncertain, isTracked, timeZone } = span;
  function on(time: string, date: string | undefined): string {
    const own = formatDate(time, timeZone);
    if (list.timeZone === timeZone) return `${own === date ? '' : `${own}, `}${formatClock(time, timeZone)}`;
    return own === date ? formatTime(time, timeZone) : formatDateTime(time, timeZone);
  }
  const from = on(arrivedAt, list.day);
  if (leftAt === null) return isTracked ? `Since ${from}` : from;
  if (leftAt === arrivedAt) return from;
  const to = on(leftAt, list.day ?? formatDate(arrivedAt, timeZone));
  return `${from} – ${to} · ${leftUncertain ? 'about ' : ''}${formatStay(duration ?? 0)}`;
}

export function spanOfVisit(visit: Visit, list: Setting): string {
  const { leftAt, spent, place, origin } = visit;
  const duration = leftAt === null ? null : spent;
  return spanOf({ ...visit, duration, timeZone: place.timeZone, isTracked: origin === 'detected' }, list);
}

export function remarksOn(visit: Visit): string {
  const { number, origin, automatic, weak, late, logOnly, corrected, leftUncertain } = visit;
  const { unannounced, expiresAt, estimated } = visit;
  return [
    unannounced && UNANNOUNCED[unannounced].remark,
    origin === 'trial' && 'A simulated visit: it takes no number, and goes nowhere that others can see.',
    origin === 'manual' && (number === null ? 'You added it.' : 'You checked in by hand.'),
    origin === 'imported' && 'It comes from an import, and is sent nowhere.',
    automatic && 'Sojourn guessed the venue, and checked you in.',
    weak && 'It rests on a single fix and silence.',
    late && origin === 'detected' && 'It was found after the fact.',
    logOnly && origin !== 'imported' && 'It is only recorded, and sent nowhere.',
    leftUncertain && 'The phone was silent around the departure.',
    estimated >= 60 && `Of its time, ${formatStay(estimated)} is estimated.`,
    corrected && 'You corrected it.',
    expiresAt && `Like a stay, it goes with your history, on ${formatDate(expiresAt, visit.place.timeZone)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
