import { MINUTE } from '@sojourn/core/time/time';
import type { Call } from './port.ts';

/** How far a destination's clock may be from ours. */
const CLOCK_SLACK_MS = 2 * MINUTE;

/** A post older than this is not the one in doubt, however alike: the same words go out on every visit. */
export function earliestPostTime({ doubtSince, post }: Call): number {
  return (doubtSince ?? post.createdAt) - CLOCK_SLACK_MS;
}

/** Services reflow white space. */
export function isSameText(a: string, b: string): boolean {
  return a.replace(/\s+/g, '') === b.replace(/\s+/g, '');
}

/** A zero-width space after each of these marks leaves it looking the same, and meaning nothing. */
export function defused(text: string, marks: RegExp): string {
  return text.replace(marks, '$&\u200b').replace(/\u200b+/g, '\u200b');
}
