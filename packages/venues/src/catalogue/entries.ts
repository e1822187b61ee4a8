import { type Position, polygonCentre, type Ring, reachMetres, type Venue } from '@sojourn/core/geo';
import type { ListedVenue } from '@sojourn/sources/venues/read';
import { simplified } from './outline.ts';

/** Coordinates are whole millionths of a degree, or about 10 cm. */
const SCALE = 1e6;
const LONGEST_NAME = 200;
const LONGEST_HOURS = 500;

/**
 * A venue as it is stored, or one part of a venue that has several. Each ring of the outline is a run of steps east and
 * north, from the centre on. An entry with no name is a tombstone, which hides that venue of earlier loads.
 */
export type Entry = [
  id: string,
  lat: number,
  lon: number,
  reachMetres: number,
  name?: string,
  category?: string,
  openingHours?: string,
  outline?: number[][],
];

const scaled = (degrees: number): number => Math.round(degrees * SCALE);

export function positionOf(entry: Entry): Position {
  return { lat: entry[1] / SCALE, lon: entry[2] / SCALE };
}

function stepsOf(ring: Ring, centre: Position): number[] {
  const corners = [centre.lon, centre.lat, ...ring.flat()].map(scaled);
  return corners.slice(2).map((value, index) => value - (corners[index] as number));
}

function ringOf(steps: number[], [, lat, lon]: Entry): Ring {
  const ring: Ring = [];
  for (let at = 0; at < steps.length; at += 2) {
    lon += steps[at] as number;
    lat += steps[at + 1] as number;
    ring.push([lon / SCALE, lat / SCALE]);
  }
  return ring;
}

export function entryOf(id: string, venue: ListedVenue, shape: Position | Ring[]): Entry {
  const { name, category = '', openingHours = '' } = venue;
  // Cut short, opening hours would say something else.
  const hours = openingHours.length > LONGEST_HOURS ? '' : openingHours;
  const words = [name.slice(0, LONGEST_NAME), category.slice(0, LONGEST_NAME)] as const;
  const centre = Array.isArray(shape) ? polygonCentre(shape) : shape;
  const polygon = Array.isArray(shape) ? simplified(shape) : undefined;
  const reach = polygon ? Math.ceil(reachMetres({ ...centre, polygon })) : 0;
  const entry: Entry = [id, scaled(centre.lat), scaled(centre.lon), reach, ...words];
  if (hours || polygon) entry.push(hours);
  if (polygon) entry.push(polygon.map((ring) => stepsOf(ring, centre)));
  return entry;
}

export function tombstoneOf([id, lat, lon, reach]: Entry): Entry {
  return [id, lat, lon, reach];
}

export function isTombstone(entry: Entry): boolean {
  return entry[4] === undefined;
}

export function venueOf(entry: Entry, credit: string | undefined): Venue {
  const [id, lat, lon, , name = '', category, openingHours, outline] = entry;
  const venue: Venue = { id, name, lat: lat / SCALE, lon: lon / SCALE, source: 'catalogue' };
  if (category) venue.category = category;
  if (openingHours) venue.openingHours = openingHours;
  if (outline) venue.polygon = outline.map((steps) => ringOf(steps, entry));
  if (credit) venue.credit = credit;
  return venue;
}
