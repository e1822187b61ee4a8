import type { Position } from './fix.ts';
import type { Ring } from './place.ts';

export const VENUE_SOURCES = ['own', 'catalogue', 'lookup'] as const;

/** A named spot that the user did not draw. It has no rules, and starts no visit by itself. */
export interface Venue extends Position {
  id: string;
  name: string;
  source: (typeof VENUE_SOURCES)[number];
  /** In its source's words, such as "Café" or "Arts & Entertainment". */
  category?: string;
  polygon?: Ring[];
  /** In OpenStreetMap's syntax. */
  openingHours?: string;
  /** Must be shown wherever the venue is. */
  credit?: string;
}
