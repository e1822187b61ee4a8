import { METRES_PER_DEGREE, type Position, wrapDegrees } from '@sojourn/core/geo';
import { memoize } from '@sojourn/runtime/memoize';
import { readTowns, type Towns } from './read-towns.ts';

export interface Locality {
  town: string | null;
  /** The two letters of ISO 3166. */
  country: string | null;
}

/** Towns come without outlines, so each is a disc that holds its people at 4,000 to the square kilometre. */
const RADIUS_METRES_PER_ROOT_PERSON = 8.9;
const LEAST_POPULATION = 1000;
/** Within this share of a city's radius, smaller towns of its region are taken for its districts. */
const CORE_SHARE = 0.8;
/** A town gives its name to the land this far beyond its edge. */
const OUTSKIRTS_METRES = 12_000;
/** Wide enough for the largest city and its outskirts. */
const TOWN_SEARCH_METRES = 55_000;
/** Further from any town, a position may as well be at sea, or in the next country. */
const COUNTRY_SEARCH_METRES = 60_000;
const CELLS_PER_DEGREE = 2;
const COLUMNS = 360 * CELLS_PER_DEGREE;

class TownIndex {
  readonly #towns: Towns = readTowns();
  /** The towns of each cell, as linked lists. */
  readonly #first = new Map<number, number>();
  readonly #next = new Int32Array(this.#towns.lat.length);

  constructor() {
    this.#towns.lat.forEach((lat, town) => {
      const cell = cellAt(stepOf(lat), stepOf(this.#towns.lon[town] as number));
      this.#next[town] = this.#first.get(cell) ?? -1;
      this.#first.set(cell, town);
    });
  }

  /** Visits at least the towns within `reach` metres. */
  around({ lat, lon }: Position, reach: number, visit: (town: number, metres: number) => void): void {
    const narrowing = Math.cos((lat * Math.PI) / 180);
    const height = reach / METRES_PER_DEGREE;
    const width = Math.min(180, height / narrowing);
    for (let row = stepOf(lat - height); row <= stepOf(lat + height); row++) {
      for (let column = stepOf(lon - width); column <= stepOf(lon + width); column++) {
        for (let town = this.#first.get(cellAt(row, column)) ?? -1; town >= 0; town = this.#next[town] as number) {
          const north = (this.#towns.lat[town] as number) - lat;
          const east = wrapDegrees((this.#towns.lon[town] as number) - lon) * narrowing;
          visit(town, Math.sqrt(north * north + east * east) * METRES_PER_DEGREE);
        }
      }
    }
  }

  radius(town: number): number {
    return (
      RADIUS_METRES_PER_ROOT_PERSON * Math.sqrt(Math.max(LEAST_POPULATION, this.#towns.population[town] as number))
    );
  }

  region(town: number): number {
    return this.#towns.region[town] as number;
  }

  country(town: number): string {
    return this.#towns.countries[this.region(town)] as string;
  }

  name(town: number): string {
    const { names, nameEnd } = this.#towns;
    return names.toString('utf8', nameEnd[town - 1] ?? 0, nameEnd[town]);
  }
}

function stepOf(degrees: number): number {
  return Math.floor(degrees * CELLS_PER_DEGREE);
}

function cellAt(row: number, column: number): number {
  return row * COLUMNS + ((column + COLUMNS) % COLUMNS);
}

/** The town that is nearest for its size, or the city of which that is a part. */
function townAt(index: TownIndex, position: Position): number | undefined {
  let best: number | undefined;
  let leastShare = Infinity;
  const cores: number[] = [];
  index.around(position, TOWN_SEARCH_METRES, (town, metres) => {
    const radius = index.radius(town);
    if (metres > radius + OUTSKIRTS_METRES) return;
    if (metres <= radius * CORE_SHARE) cores.push(town);
    if (metres / radius < leastShare) [best, leastShare] = [town, metres / radius];
  });
  for (const city of cores) {
    if (best !== undefined && index.region(city) === index.region(best) && index.radius(city) > index.radius(best)) {
      best = city;
    }
  }
  return best;
}

function countryAt(index: TownIndex, position: Position): string | null {
  let nearest: number | undefined;
  let least = COUNTRY_SEARCH_METRES;
  index.around(position, least, (town, metres) => {
    if (metres < least) [nearest, least] = [town, metres];
  });
  return nearest === undefined ? null : index.country(nearest);
}

let index: TownIndex | undefined;

/** Offline, from GeoNames' towns of 1,000 people or more. Close to a border it may give the town across it. */
export function localityOf(position: Position): Locality {
  index ??= new TownIndex();
  const town = townAt(index, position);
  if (town === undefined) return { town: null, country: countryAt(index, position) };
  return { town: index.name(town), country: index.country(town) };
}

/** As `localityOf`, for the several derived columns of one write. */
export const storedLocality: (position: Position) => Locality = memoize(localityOf);

/** One text for a town and its country, such as `PT Lisbon`, or `PT` away from any town. */
export function localityKey(position: Position): string | null {
  const { town, country } = storedLocality(position);
  return country && (town ? `${country} ${town}` : country);
}

let countries: Intl.DisplayNames | undefined;

/** What a search can find a position by: its town, and its country's English name. */
export function localityWords(position: Position): string {
  const { town, country } = storedLocality(position);
  countries ??= new Intl.DisplayNames('en', { type: 'region' });
  return [town, country && countries.of(country)].filter(Boolean).join(', ');
}
