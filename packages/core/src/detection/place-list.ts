import type { Position } from '../geo/fix.ts';
import { areaSquareMetres } from '../geo/geometry.ts';
import type { Place } from '../geo/place.ts';
import { searchText } from '../text/index.ts';
import { boxOf, byRank, isInBox, type Ranked } from './reach.ts';

/** The finest grid has this many columns, of 600 m at the equator. Each coarser one has half as many. */
const MOST_COLUMNS = 2 ** 16;
const NO_PLACES: readonly Place[] = [];

interface Entry extends Ranked {
  height: number;
  width: number;
  /** The place's `peopleTag`, as tags are compared. */
  tagKey: string | undefined;
}

function stepOf(columns: number, degrees: number): number {
  return Math.floor((degrees / 360) * columns);
}

/** Columns wrap at the antimeridian, as their number is a power of two. */
function cellAt(columns: number, row: number, column: number): number {
  return row * columns + (column & (columns - 1));
}

/** The finest grid in which the entry's box touches at most four cells, and those cells. */
function cellsOf({ place: { lat, lon }, height, width }: Entry): { columns: number; cells: Set<number> } {
  const columns = Math.min(MOST_COLUMNS, 2 ** Math.max(0, Math.floor(Math.log2(180 / Math.max(height, width)))));
  const rows = [lat - height, lat + height].map((degrees) => stepOf(columns, degrees));
  const sides = [lon - width, lon + width].map((degrees) => stepOf(columns, degrees));
  return { columns, cells: new Set(rows.flatMap((row) => sides.map((column) => cellAt(columns, row, column)))) };
}

function isFor({ tagKey }: Entry, tagKeys: readonly string[]): boolean {
  return tagKey === undefined || tagKeys.includes(tagKey);
}

/**
 * A group's places, indexed once for all its people. Unlike the packed tree of a user's rules, its grids take one place
 * at a time, so neither loading nor changing a long list blocks the thread. None of its places is private.
 */
export class PlaceList {
  /** Removing a place does not lower it. */
  longestCooldown = 0;
  readonly #entries = new Map<string, Entry>();
  readonly #grids: { columns: number; cells: Map<number, Entry[]> }[] = [];

  /** Adds a place, or replaces the one with its id. */
  set(place: Place): void {
    this.delete(place.id);
    const [height, width] = boxOf(place);
    const entry = {
      place,
      area: areaSquareMetres(place),
      height,
      width,
      tagKey: place.peopleTag && searchText(place.peopleTag),
    };
    const { columns, cells } = cellsOf(entry);
    const grid = this.#grid(columns);
    for (const cell of cells) if (!grid.get(cell)?.push(entry)) grid.set(cell, [entry]);
    this.#entries.set(place.id, entry);
    this.longestCooldown = Math.max(this.longestCooldown, place.cooldown);
  }

  /** Gives the place that it removed. */
  delete(id: string): Place | undefined {
    const entry = this.#entries.get(id);
    if (!entry) return undefined;
    const { columns, cells } = cellsOf(entry);
    const grid = this.#grid(columns);
    for (const cell of cells) {
      const entries = grid.get(cell) as Entry[];
      entries.splice(entries.indexOf(entry), 1);
      if (entries.length === 0) grid.delete(cell);
    }
    this.#entries.delete(id);
    return entry.place;
  }

  /** Undefined too for a place that is not for someone with these tags. */
  get(id: string, tagKeys: readonly string[]): Place | undefined {
    const entry = this.#entries.get(id);
    return entry && isFor(entry, tagKeys) ? entry.place : undefined;
  }

  /** As `placesNear`, for someone with these tags. */
  near(position: Position, tagKeys: readonly string[]): readonly Place[] {
    const found: Entry[] = [];
    for (const { columns, cells } of this.#grids) {
      const entries = cells.get(cellAt(columns, stepOf(columns, position.lat), stepOf(columns, position.lon)));
      if (!entries) continue;
      for (const entry of entries)
        if (isInBox(entry.place, entry.height, entry.width, position) && isFor(entry, tagKeys)) found.push(entry);
    }
    return found.length === 0 ? NO_PLACES : found.sort(byRank).map(({ place }) => place);
  }

  #grid(columns: number): Map<number, Entry[]> {
    const grid = this.#grids.find((other) => other.columns === columns) ?? { columns, cells: new Map() };
    if (!this.#grids.includes(grid)) this.#grids.push(grid);
    return grid.cells;
  }
}
