import { MINUTE } from '@sojourn/core/time';
import type { AttemptContext } from './port.ts';

/** How far a destination's clock may be from ours. */
const CLOCK_TOLERANCE_MS = 2 * MINUTE;

/** The earliest time that this delivery's post can have. An older one with the same text is from an earlier visit. */
export function earliestPostTime({ doubtSince, post }: AttemptContext): number {
  return (doubtSince ?? post.createdAt) - CLOCK_TOLERANCE_MS;
}

/** Services reflow white space. */
export function isSameText(a: string, b: string): boolean {
  return a.replace(/\s+/g, '') === b.replace(/\s+/g, '');
}

/** Puts a zero-width space after each mark, such as `@`, so that it looks the same but makes no mention or hashtag. */
export function defused(text: string, marks: RegExp): string {
  return text.replace(marks, '$&\u200b').replace(/\u200b+/g, '\u200b');
}
