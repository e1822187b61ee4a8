import { wallClock } from '../time/hours.ts';
import { SECOND } from '../time/time.ts';

/** Such as "45 s", "3 min 30 s", "42 min" or "2 h 5 min". */
export function formatDuration(ms: number): string {
  const seconds = Math.round(ms / SECOND);
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 600 && seconds % 60 > 0) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 60) return `${minutes} min`;
  return `${Math.floor(minutes / 60)} h${minutes % 60 > 0 ? ` ${minutes % 60} min` : ''}`;
}

export function formatDistance(metres: number): string {
  return metres < 1000 ? `${Math.round(metres)} m` : `${(metres / 1000).toFixed(1)} km`;
}

/** Such as "Tue 09:41". */
export function formatMoment(time: number, timeZone: string): string {
  const { day, clock } = wallClock(time, timeZone);
  return `${day.charAt(0).toUpperCase()}${day.slice(1)} ${clock}`;
}

/** Such as "1 fix" or "3 fixes". */
export function countFixes(count: number): string {
  return `${count} ${count === 1 ? 'fix' : 'fixes'}`;
}
