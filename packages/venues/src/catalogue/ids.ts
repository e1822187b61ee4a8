import { hash } from 'node:crypto';
import type { ListedVenue } from '@sojourn/sources/venues/read';
import { searchText } from '@sojourn/store';

const OSM_ID = /^(?:(n)ode|(w)ay|(r)elation)\/(-?\d+)$/;
/** A shorter id, such as a row's number, may mean another venue in another file. */
const GLOBAL_ID_CHARACTERS = 16;

function keyOf({ id, name, shapes: [shape] }: ListedVenue, loadName: string): unknown[] {
  if (id) return id.length >= GLOBAL_ID_CHARACTERS ? [id] : [searchText(loadName), id];
  const spot = Array.isArray(shape) ? shape[0]?.[0] : [shape?.lon, shape?.lat];
  return [name.toLowerCase(), spot?.map((degrees) => Math.round((degrees ?? 0) * 1e5))];
}

/** The same in every load: it follows from the source's id or, where there is none, from the name and position. */
export function venueId(venue: ListedVenue, loadName: string): string {
  const osm = venue.id && OSM_ID.exec(venue.id);
  if (osm) return osm.slice(1).join('');
  return `f${hash('sha256', JSON.stringify(keyOf(venue, loadName)), 'base64url').slice(0, 12)}`;
}
