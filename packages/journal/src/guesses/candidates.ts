import type { User } from '@sojourn/accounts';
import { distanceMetres, type Position, type Venue } from '@sojourn/core/geo';
import { isSameVenue, metresToVenue, nameKey } from '@sojourn/core/ranking';
import type { StoreAndClock } from '@sojourn/platform';
import { groupBy } from '@sojourn/runtime/collections';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import type { Reader } from '@sojourn/store';
import { catalogueAround, lookedUpVenues, type OwnVenue, ownVenueId, ownVenuesAround } from '@sojourn/venues';

/** Circles whose centres round to the same point, about 50 m apart, share a query of the catalogue. */
const STEPS_PER_DEGREE = 2000;

export interface Circle extends Position {
  radius: number;
}

/** One real venue, as the first of its sources has it, with the outline and hours that any of them knows. */
export interface KnownVenue {
  venue: Venue;
  sources: Source[];
}

interface Source extends Venue {
  swarmId?: string;
}

/** The key of the user's copy. The catalogue and the look-up share their ids. */
export function keyOfListed({ id }: Venue): string {
  return `listed/${id}`;
}

function asSource({ id, name, lat, lon, category, credit, swarmId }: OwnVenue): Source {
  return { id, name, lat, lon, category, credit, swarmId, source: 'own' };
}

function join(known: KnownVenue, source: Source): void {
  const { venue, sources } = known;
  sources.push(source);
  venue.polygon ??= source.polygon;
  venue.openingHours ??= source.openingHours;
  if (venue.category || !source.category) return;
  venue.category = source.category;
  venue.credit ??= source.credit;
}

/** Earlier sources lead. */
function merged(userId: string, sources: Source[]): KnownVenue[] {
  const hasOwn = sources[0]?.source === 'own';
  const byId = new Map<string, KnownVenue>();
  const byName = new Map<string, KnownVenue[]>();
  const all: KnownVenue[] = [];
  for (const source of sources) {
    const { swarmId, ...venue } = source;
    const name = nameKey(source.name);
    const namesakes = byName.get(name) ?? [];
    // A copy is found by its id, whatever the user has renamed it to.
    const copy = hasOwn && source.source !== 'own' ? byId.get(ownVenueId(userId, keyOfListed(source))) : undefined;
    // Two of Foursquare's venues are two, such as branches of a chain in one station.
    const twin = swarmId ? undefined : namesakes.find((other) => isSameVenue(other.venue, source));
    const known = copy ?? byId.get(source.id) ?? twin;
    if (known) join(known, source);
    else {
      all.push({ venue, sources: [source] });
      byName.set(name, [...namesakes, ...all.slice(-1)]);
    }
    byId.set(source.id, known ?? (all.at(-1) as KnownVenue));
  }
  return all;
}

function catalogueIn(store: Reader, circles: Circle[]): Promise<Venue[][]> {
  const spotOf = ({ lat, lon }: Position): string => [lat, lon].map((at) => Math.round(at * STEPS_PER_DEGREE)).join();
  const queries = new Map<string, Promise<Venue[]>>();
  for (const [spot, group] of groupBy(circles, spotOf)) {
    const centre = group[0] as Circle;
    const reach = Math.max(...group.map((circle) => distanceMetres(centre, circle) + circle.radius));
    queries.set(spot, catalogueAround(store, centre, reach));
  }
  return Promise.all(circles.map((circle) => queries.get(spotOf(circle)) ?? []));
}

/** For each circle, the venues that reach into it: the user's own, the catalogue's and those already looked up. */
export async function venuesIn(context: StoreAndClock, user: User, circles: Circle[]): Promise<KnownVenue[][]> {
  const [catalogued, lookedUp] = await Promise.all([
    catalogueIn(context.store, circles),
    Promise.all(circles.map((circle) => lookedUpVenues(context, user, circle))),
  ]);
  const reaches = (venue: Venue, circle: Circle): boolean => metresToVenue(venue, circle) <= circle.radius;
  // The user's copy of a park lies at its centre, which may be far from the stay.
  const centresIn = (circle: Circle, at: number): Circle[] =>
    (catalogued[at] ?? [])
      .filter((venue) => venue.polygon && distanceMetres(venue, circle) > circle.radius && reaches(venue, circle))
      .map(({ lat, lon }) => ({ lat, lon, radius: circle.radius }));
  const areas = circles.map((circle, at) => [circle, ...centresIn(circle, at)]);
  const own = (await ownVenuesAround(context.store, user.id, areas.flat()))
    // Those from Swarm lead, as they post there with no search.
    .sort((a, b) => Number(!a.swarmId) - Number(!b.swarmId) || (a.id < b.id ? -1 : 1))
    .map(asSource);
  return mapInSlices(user.id, circles, (circle, at) => {
    const mine = own.filter((venue) => areas[at]?.some((area) => reaches(venue, area)));
    const listed = [...(catalogued[at] ?? []), ...(lookedUp[at] ?? [])].filter((venue) => reaches(venue, circle));
    return merged(user.id, [...mine, ...listed]).filter(({ sources }) => sources.some((one) => reaches(one, circle)));
  });
}
