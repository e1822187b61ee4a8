import type { Position } from '@sojourn/core/geo';
import type { Bounds } from '../bounds.ts';

/** About 300 m. */
const SQUARE_DEGREES = 0.003;
const PATCH_SQUARES = 64;
/** How far from a position nodes are looked for. */
const REACH_SQUARES = 6;
const QUADRANTS = [
  [1, 1],
  [1, -1],
  [-1, 1],
  [-1, -1],
] as const;

const squareOf = (degrees: number): number => Math.floor((degrees + 200) / SQUARE_DEGREES);
const patchOf = (row: number, column: number): number =>
  Math.floor(row / PATCH_SQUARES) * 4096 + Math.floor(column / PATCH_SQUARES);
const bitOf = (row: number, column: number): number => (row % PATCH_SQUARES) * PATCH_SQUARES + (column % PATCH_SQUARES);

/** Where an extract has nodes, as a bitmap. Its box would not do: that of one country holds parts of its neighbours. */
export class Coverage {
  readonly bounds: Bounds = { south: 90, north: -90, west: 180, east: -180 };
  readonly #patches = new Map<number, Uint8Array>();

  add(lat: number, lon: number): void {
    const { bounds } = this;
    if (lat < bounds.south) bounds.south = lat;
    if (lat > bounds.north) bounds.north = lat;
    if (lon < bounds.west) bounds.west = lon;
    if (lon > bounds.east) bounds.east = lon;
    const row = squareOf(lat);
    const column = squareOf(lon);
    let patch = this.#patches.get(patchOf(row, column));
    if (!patch) {
      patch = new Uint8Array(PATCH_SQUARES ** 2 / 8);
      this.#patches.set(patchOf(row, column), patch);
    }
    const bit = bitOf(row, column);
    patch[bit >> 3] = (patch[bit >> 3] as number) | (1 << (bit & 7));
  }

  /** Whether there are nodes on all sides of a position, as there are not just beyond the extract's edge. */
  surrounds({ lat, lon }: Position): boolean {
    const [row, column] = [squareOf(lat), squareOf(lon)];
    return QUADRANTS.every(([up, across]) => {
      for (let rows = 1; rows <= REACH_SQUARES; rows++) {
        for (let columns = 1; columns <= REACH_SQUARES; columns++) {
          if (this.#has(row + up * rows, column + across * columns)) return true;
        }
      }
      return false;
    });
  }

  #has(row: number, column: number): boolean {
    const bit = bitOf(row, column);
    return ((this.#patches.get(patchOf(row, column))?.[bit >> 3] ?? 0) & (1 << (bit & 7))) !== 0;
  }
}
