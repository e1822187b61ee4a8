import type { Position } from '../geo/fix.ts';
import { distanceMetres, metresOutside } from '../geo/geometry.ts';
import type { Venue } from '../geo/venue.ts';
import type { TimeRange } from '../time/time.ts';

/** From this probability on, a guess may check someone in. */
export const SURE = 0.9;

export interface UnnamedStay extends Position, TimeRange {
  /** It may yet last longer. */
  isUnderWay?: boolean;
  /** Metres, where the position is one fix and not a stay's centre. */
  accuracy?: number;
}

export interface Candidate extends Venue {
  visits?: number;
}

export interface VenueGuess extends Venue {
  probability: number;
  /** Metres to its outline, or else to its position. */
  distance: number;
}

export function searchMetres({ accuracy = 0 }: UnnamedStay): number {
  return Math.min(500, 150 + accuracy);
}

export function rankVenues(stay: UnnamedStay, candidates: Candidate[]): VenueGuess[] {
  const weighed = candidates.map(({ visits = 0, ...venue }) => {
    const { lat, lon, polygon } = venue;
    const distance = polygon ? Math.max(0, metresOutside({ lat, lon, polygon }, stay)) : distanceMetres(venue, stay);
    return { venue, distance, weight: (0.2 + visits) * Math.exp(-((distance / 30) ** 2) / 2) };
  });
  const total = weighed.reduce((sum, { weight }) => sum + weight, 0.05);
  return weighed
    .filter(({ distance }) => distance <= searchMetres(stay))
    .map(({ venue, distance, weight }) => ({ ...venue, distance, probability: weight / total }))
    .sort((a, b) => b.probability - a.probability);
}
