import type { Position } from '../geo/fix.ts';
import { distanceMetres, metresOutside } from '../geo/geometry.ts';
import type { Venue } from '../geo/venue.ts';

/** How far apart two sources may put one venue. */
const SAME_VENUE_METRES = 75;

type Located = Pick<Venue, 'lat' | 'lon' | 'polygon'>;

/** To its outline, within which it is 0, or else to its position. */
export function metresToVenue({ lat, lon, polygon }: Located, position: Position): number {
  return polygon ? Math.max(0, metresOutside({ lat, lon, polygon }, position)) : distanceMetres({ lat, lon }, position);
}

/** The same for names that differ only in case, accents, punctuation or a leading "The". */
export function nameKey(name: string): string {
  const plain = name.normalize('NFKD').toLowerCase().trim();
  return plain.replace(/^the |[\u0300-\u036f]|[\p{P}\s]/gu, '') || plain;
}

export function isSameVenue(a: Venue, b: Venue): boolean {
  return nameKey(a.name) === nameKey(b.name) && Math.min(metresToVenue(a, b), metresToVenue(b, a)) <= SAME_VENUE_METRES;
}
