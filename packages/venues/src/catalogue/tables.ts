import type { AnyTable, Table } from '@sojourn/store';
import type { Bounds } from './bounds.ts';
import type { Entry } from './entries.ts';

/** One file's venues. They count only while it is `ready`, so one write adds or removes them all. */
export interface CatalogueLoad {
  id: string;
  name: string;
  status: 'loading' | 'ready' | 'failed' | 'removed';
  /** How far the loading has come, from 0 to 1. */
  share: number;
  startedAt: number;
  updatedAt: number;
  credit?: string;
  venues: number;
  /** How many are stored. They are numbered from 0. */
  tiles: number;
  /** Of its venues. */
  bounds?: Bounds;
  /** What an OpenStreetMap extract was cut to. Other files have none. */
  extent?: Bounds;
  skipped: { reason: string; count: number; first: string }[];
  /** The names of the loads that it took the place of. */
  replaced: string[];
  problem?: string;
}

/** System rows. */
export const catalogueLoads: Table<CatalogueLoad> = {
  name: 'catalogue_loads',
  columns: {
    id: 'text',
    name: 'text',
    status: 'text',
    share: 'number',
    startedAt: 'number',
    updatedAt: 'number',
    credit: 'text',
    venues: 'number',
    tiles: 'number',
    bounds: 'json',
    extent: 'json',
    skipped: 'json',
    replaced: 'json',
    problem: 'text',
  },
};

/** Neighbouring venues of one load and one cell. A row for each venue would be several times as large and as slow. */
export interface Tile extends Bounds {
  cell: string;
  /** A list of `Entry`, as JSON. */
  entries: string;
}

/** System rows, which never change. */
export const catalogueTiles: Table<Tile> = {
  name: 'catalogue_tiles',
  columns: { cell: 'text', south: 'number', north: 'number', west: 'number', east: 'number', entries: 'text' },
  indexes: [{ on: ['cell'] }],
};

export const catalogueTables: AnyTable[] = [catalogueLoads, catalogueTiles];

export function entriesOf(tile: Tile): Entry[] {
  return JSON.parse(tile.entries);
}

export function tileId(loadId: string, number: number): string {
  return `${loadId}.${number.toString(36).padStart(5, '0')}`;
}

export function loadIdOf(tile: { id: string }): string {
  return tile.id.slice(0, tile.id.indexOf('.'));
}

/** The ids of a load's tiles, from one number up to but not including another. */
export function tileRange(loadId: string, from: number, to: number): { id: { gte: string; lt: string } } {
  return { id: { gte: tileId(loadId, from), lt: tileId(loadId, to) } };
}
