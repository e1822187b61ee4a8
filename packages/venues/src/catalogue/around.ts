import { cellsAround, distanceMetres, type Position, type Venue } from '@sojourn/core/geo';
import { metresToVenue } from '@sojourn/core/ranking';
import { groupBy } from '@sojourn/runtime/collections';
import { EVERYONE, type Reader, type Row, SYSTEM, searchText } from '@sojourn/store';
import { boundsAround } from './bounds.ts';
import { isTombstone, positionOf, venueOf } from './entries.ts';
import { catalogueLoads, catalogueTiles, entriesOf, loadIdOf, type Tile } from './tables.ts';

/** Files with no ids in common list the same venue where they give one name to spots this close. */
const SAME_VENUE_METRES = 50;

function tilesAround(store: Reader, position: Position, metres: number): Promise<Row<Tile>[]> {
  const { south, north, west, east } = boundsAround(position, metres);
  const turns = [0, position.lon > 0 ? -360 : 360];
  return store.list(catalogueTiles, EVERYONE, {
    where: {
      cell: { in: cellsAround(position, metres) },
      south: { lte: north },
      north: { gte: south },
      or: turns.map((turn) => ({ west: { lte: east + turn }, east: { gte: west + turn } })),
    },
    // Any other order could make the database walk another index.
    orderBy: 'cell',
  });
}

function withoutTwins(venues: Venue[], newer: Venue[]): Venue[] {
  if (newer.length === 0) return venues;
  const byName = groupBy(newer, ({ name }) => searchText(name));
  const areTwins = (a: Venue, b: Venue): boolean =>
    Math.min(metresToVenue(a, b), metresToVenue(b, a)) <= SAME_VENUE_METRES;
  return venues.filter((venue) => !byName.get(searchText(venue.name))?.some((other) => areTwins(venue, other)));
}

/** The catalogue's venues whose pin or outline comes within `metres` of a position, each once, in no order. */
export async function catalogueAround(store: Reader, position: Position, metres: number): Promise<Venue[]> {
  const [loads, tiles] = await Promise.all([store.all(catalogueLoads, SYSTEM), tilesAround(store, position, metres)]);
  const tilesByLoad = groupBy(tiles, loadIdOf);
  const newestFirst = loads.filter(({ status }) => status === 'ready').sort((a, b) => b.startedAt - a.startedAt);
  const hidden = new Set<string>();
  let found: Venue[] = [];
  for (const { id: loadId, credit } of newestFirst) {
    const entries = (tilesByLoad.get(loadId) ?? [])
      .flatMap(({ value }) => entriesOf(value))
      .filter((entry) => distanceMetres(positionOf(entry), position) <= metres + entry[3]);
    const nearestParts = new Map<string, { venue: Venue; away: number }>();
    for (const entry of entries) {
      if (isTombstone(entry) || hidden.has(entry[0])) continue;
      const venue = venueOf(entry, credit);
      const away = metresToVenue(venue, position);
      if (away <= (nearestParts.get(venue.id)?.away ?? metres)) nearestParts.set(venue.id, { venue, away });
    }
    for (const [id] of entries) hidden.add(id);
    const venues = Array.from(nearestParts.values(), ({ venue }) => venue);
    found = found.concat(withoutTwins(venues, found));
  }
  return found;
}
