import { type Store, SYSTEM, searchText } from '@sojourn/store';
import { type Bounds, boundsMeet } from './bounds.ts';
import { type Entry, isTombstone, positionOf, tombstoneOf } from './entries.ts';
import type { FileFacts } from './files.ts';
import { type CatalogueLoad, catalogueTiles, entriesOf, tileRange } from './tables.ts';

/** About 5 km, by which a short list's venues may have moved. */
const NEARBY_DEGREES = 0.05;
/** The outlines that extracts are cut to get small corrections. */
const SAME_EXTENT_SHARE = 0.01;

type Described = Pick<CatalogueLoad, 'name' | 'bounds' | 'extent'>;

function isSameExtent(a: Bounds, b: Bounds): boolean {
  const isNear = (one: keyof Bounds, other: keyof Bounds): boolean =>
    Math.abs(a[one] - b[one]) + Math.abs(a[other] - b[other]) <= SAME_EXTENT_SHARE * (a[other] - a[one]);
  return isNear('south', 'north') && isNear('west', 'east');
}

function areNearby(a: Described, b: Described): boolean {
  const [one, other] = [a.extent ?? a.bounds, b.extent ?? b.bounds];
  return Boolean(one && other && boundsMeet(one, other, NEARBY_DEGREES));
}

/** A name alone is not enough, as every city's download may be called `export.csv`. */
export function isNewEdition(load: Described, earlier: Described): boolean {
  if (load.extent && earlier.extent && isSameExtent(load.extent, earlier.extent)) return true;
  return searchText(load.name) === searchText(earlier.name) && areNearby(load, earlier);
}

export interface NewLoad extends Described, Pick<FileFacts, 'extract'> {
  among(ids: string[]): Set<string>;
  add(tombstone: Entry): void;
  /** Throws once the load is to stop. */
  carryOn(): Promise<void>;
}

/** Adds a tombstone for each venue of an earlier load that the new one lists again or knows to have closed. */
export async function supersede(store: Store, load: NewLoad, earlier: CatalogueLoad): Promise<'all' | 'some'> {
  if (isNewEdition(load, earlier)) return 'all';
  if (!areNearby(load, earlier)) return 'some';
  const covers = earlier.extent && load.extract?.covers;
  const where = tileRange(earlier.id, 0, earlier.tiles);
  let areAnyLeft = false;
  for await (const rows of store.pages(catalogueTiles, SYSTEM, { where })) {
    const entries = rows.flatMap(({ value }) => entriesOf(value));
    const listed = load.among(entries.map(([id]) => id));
    for (const entry of entries) {
      const isSuperseded = listed.has(entry[0]) || covers?.(positionOf(entry));
      if (isSuperseded) load.add(tombstoneOf(entry));
      else areAnyLeft ||= !isTombstone(entry);
    }
    await load.carryOn();
  }
  return areAnyLeft ? 'some' : 'all';
}
