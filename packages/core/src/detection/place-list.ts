import type { Position } from '../geo/fix.ts';
import { areaSquareMetres, wrapDegrees } from '../geo/geometry.ts';
import type { Place } from '../geo/place.ts';
import { searchText } from '../text/index.ts';
import { boxOf, byRank, type Ranked } from './reach.ts';

/** The finest grid has this many columns, of 600 m at the equator. Each coarser one has half as many. */
const MOST_COLUMNS = 2 ** 16;
const NO_PLACES: readonly Place[] = [];

interface Entry extends Ranked {
  /** The place's `peopleTag`, as tags are compared. */
  tagKey: string | undefined;
}

interface Cell {
  entries: Entry[];
  /** Each entry's centre and box, side by side. In a long list, following a pointer costs more than the arithmetic. */
  boxes: number[];
}

function stepOf(columns: number, degrees: number): number {
  return Math.floor((degrees / 360) * columns);
}

/** Columns wrap at the antimeridian, as their number is a power of two. */
function cellAt(columns: number, row: number, column: number): number {
  return row * columns + (column & (columns - 1));
}

/** The finest grid in which a place's box touches at most four cells, and those cells. */
function cellsOf(place: Place): { columns: number; cells: Set<number> } {
  const [{ lat, lon }, [height, width]] = [place, boxOf(place)];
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
  readonly #grids: { columns: number; cells: Map<number, Cell> }[] = [];

  /** Adds a place, or replaces the one with its id. */
  set(place: Place): void {
    this.delete(place.id);
    const entry = { place, area: areaSquareMetres(place), tagKey: place.peopleTag && searchText(place.peopleTag) };
    const box = [place.lat, place.lon, ...boxOf(place)];
    const { columns, cells } = cellsOf(place);
    const grid = this.#grid(columns);
    for (const key of cells) {
      const cell = grid.get(key);
      cell?.entries.push(entry);
      cell?.boxes.push(...box);
      if (!cell) grid.set(key, { entries: [entry], boxes: [...box] });
    }
    this.#entries.set(place.id, entry);
    this.longestCooldown = Math.max(this.longestCooldown, place.cooldown);
  }

  /** Gives the place that it removed. */
  delete(id: string): Place | undefined {
    const entry = this.#entries.get(id);
    if (!entry) return undefined;
    const { columns, cells } = cellsOf(entry.place);
    const grid = this.#grid(columns);
    for (const key of cells) {
      const { entries, boxes } = grid.get(key) as Cell;
      const index = entries.indexOf(entry);
      entries.splice(index, 1);
      boxes.splice(index * 4, 4);
      if (entries.length === 0) grid.delete(key);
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
      const cell = cells.get(cellAt(columns, stepOf(columns, position.lat), stepOf(columns, position.lon)));
      if (!cell) continue;
      const { entries, boxes } = cell;
      for (let at = 0; at < boxes.length; at += 4) {
        if (Math.abs(position.lat - (boxes[at] as number)) > (boxes[at + 2] as number)) continue;
        if (Math.abs(wrapDegrees(position.lon - (boxes[at + 1] as number))) > (boxes[at + 3] as number)) continue;
        const entry = entries[at / 4] as Entry;
        if (isFor(entry, tagKeys)) found.push(entry);
      }
    }
    return found.length === 0 ? NO_PLACES : found.sort(byRank).map(({ place }) => place);
  }

  #grid(columns: number): Map<number, Cell> {
    const grid = this.#grids.find((other) => other.columns === columns) ?? { columns, cells: new Map() };
    if (!this.#grids.includes(grid)) this.#grids.push(grid);
    return grid.cells;
  }
}
