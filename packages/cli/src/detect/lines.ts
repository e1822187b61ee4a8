import { formatDuration } from '@sojourn/core/detection';
import type { Place } from '@sojourn/core/geo';
import { isoTime, isoTimeOrNull } from '@sojourn/core/time';
import type { Finding } from './findings.ts';
import type { FoundStay } from './stays.ts';

export function jsonLine({ visit, nearMiss }: Finding, place: Place): string {
  if (nearMiss) {
    const { reason, from, to, lat, lon, figures, sentence, change } = nearMiss;
    const times = { from: isoTime(from), to: isoTime(to) };
    return JSON.stringify({ nearMiss: reason, place: place.name, ...times, lat, lon, figures, sentence, change });
  }
  const { arrivedAt, decidedAt, leftAt, action, weak, late, uncertain } = visit;
  const times = { arrivedAt: isoTime(arrivedAt), decidedAt: isoTime(decidedAt), leftAt: isoTimeOrNull(leftAt) };
  return JSON.stringify({ place: place.name, ...times, action, weak, late, uncertain });
}

const formatters = new Map<string, Intl.DateTimeFormat>();

/** Such as "2025-03-04 10:02". Swedish dates are written the ISO way. */
function localTime(time: number, timeZone: string): string {
  const formatter =
    formatters.get(timeZone) ?? new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' });
  formatters.set(timeZone, formatter);
  return formatter.format(time);
}

export function textLine({ visit, nearMiss }: Finding, place: Place): string {
  // A name must not be able to start a line or steer the terminal.
  const name = place.name.replace(/\p{Cc}+/gu, ' ');
  const start = `${localTime(visit ? visit.arrivedAt : nearMiss.from, place.timeZone)}  ${name}`;
  if (nearMiss) return `${start}: near miss. ${nearMiss.sentence}`;
  const { arrivedAt, decidedAt, leftAt, action, weak, late, uncertain } = visit;
  const verb = { 'check-in': 'checked in', ask: 'asked', log: 'logged' }[action];
  const notes = [
    `${verb} after ${formatDuration(Math.max(0, decidedAt - arrivedAt))}`,
    leftAt === null ? 'still there' : `stayed ${uncertain ? 'about ' : ''}${formatDuration(leftAt - arrivedAt)}`,
    weak && 'on a single fix',
    late && 'found late',
  ];
  return `${start}: ${notes.filter(Boolean).join(', ')}`;
}

export function stayJsonLine({ lat, lon, from, to, isUnderWay }: FoundStay): string {
  const position = { lat: Number(lat.toFixed(6)), lon: Number(lon.toFixed(6)) };
  return JSON.stringify({ ...position, arrivedAt: isoTime(from), leftAt: isUnderWay ? null : isoTime(to) });
}

export function stayTextLine({ lat, lon, from, to, isUnderWay }: FoundStay, timeZone: string): string {
  const length = `${isUnderWay ? 'still there after' : 'stayed'} ${formatDuration(to - from)}`;
  return `${localTime(from, timeZone)}  ${lat.toFixed(5)}, ${lon.toFixed(5)}: ${length}`;
}
