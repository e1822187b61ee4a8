import type { NearMiss, Stay } from '@sojourn/core/detection';
import { cellOf, type Position } from '@sojourn/core/geo';
import { LONG_STAY_MS } from '@sojourn/core/ranking';
import { DAY, localDay, nightsOf } from '@sojourn/core/time';
import { timeZoneOf } from '@sojourn/places/build-place';
import type { AnyTable, Field, Span, Table } from '@sojourn/store';
import { EXPIRY_INDEX, searchText } from '@sojourn/store';
import { localityKey, localityWords, storedLocality } from '@sojourn/venues/towns';
import type { FixRun } from './fix-runs.ts';

/** A row that lives for the user's `historyDays`. */
export interface Retained {
  /** The time that its age is counted from. */
  keptFrom: number;
  expiresAt: number;
}

export function retained(keptFrom: number, historyDays: number): Retained {
  return { keptFrom, expiresAt: keptFrom + historyDays * DAY };
}

export const RETAINED_COLUMNS = { keptFrom: 'number', expiresAt: 'number' } as const;

export interface FixChunk extends Retained {
  run: FixRun;
  /** The import that added it. */
  importId?: string;
}

/** A chunk's id starts with the hour of its fixes. */
export const fixChunks: Table<FixChunk> = {
  name: 'fix_chunks',
  columns: { ...RETAINED_COLUMNS, run: 'json', importId: 'text' },
  indexes: [EXPIRY_INDEX],
};

export const nearMisses: Table<Retained & NearMiss> = {
  name: 'near_misses',
  columns: {
    id: 'text',
    placeId: 'text',
    from: 'number',
    to: 'number',
    lat: 'number',
    lon: 'number',
    reason: 'text',
    figures: 'json',
    sentence: 'text',
    change: 'json or null',
    ...RETAINED_COLUMNS,
  },
  indexes: [{ on: ['owner', 'from', 'id'] }, EXPIRY_INDEX],
};

export interface StoredStay extends Retained, Stay {
  /** The import that added it, and whose undoing removes it. */
  importId?: string;
  /** The stays that its import found to be part of it. Undoing the import brings them back. */
  replaced?: StoredStay[];
}

/** When the first of the stays that a row holds for undoing an import expires. */
export function replacedUntil({ replaced = [] }: Pick<StoredStay, 'replaced'>): number | null {
  const times = replaced.map((stay) => Math.min(stay.expiresAt, replacedUntil(stay) ?? Infinity));
  return times.length > 0 ? Math.min(...times) : null;
}

/** Lets the store count nights as it counts time. */
export function nightSpan(night: number): Span {
  return [night, night, night + 1, 0];
}

type ForReports = 'firstDay' | 'lastDay' | 'nights' | 'locality' | 'area';
type Derived = 'hauntCell' | 'haunt' | 'replacedUntil' | 'town' | 'country' | 'searchText' | ForReports;

export type StayField = Field<StoredStay, Derived>;

/** Stays at no place and no confirmed venue. The id is the sortable time of the start. */
export const stays: Table<StoredStay, Derived> = {
  name: 'stays',
  columns: {
    from: 'number',
    to: 'number',
    lat: 'number',
    lon: 'number',
    importId: 'text',
    replaced: 'json',
    ...RETAINED_COLUMNS,
  },
  // Long stays are tallied by spot, to about 10 m, so that a guess knows a home from the shop beside it.
  derived: {
    hauntCell: (stay) => (stay.to - stay.from >= LONG_STAY_MS ? cellOf(stay, 0) : null),
    haunt: ({ lat, lon }) => `${lat.toFixed(4)},${lon.toFixed(4)}`,
    replacedUntil,
    town: (stay) => storedLocality(stay).town,
    country: (stay) => storedLocality(stay).country,
    searchText: (stay) => searchText(localityWords(stay)),
    firstDay: (stay) => localDay(stay.from, timeZoneOf(stay)),
    lastDay: (stay) => localDay(stay.to, timeZoneOf(stay)),
    nights: (stay) => nightsOf(stay, timeZoneOf(stay)).map(nightSpan),
    locality: localityKey,
    area: ({ lat, lon }) => `${lat.toFixed(2)},${lon.toFixed(2)}`,
  },
  indexes: [
    { on: ['owner', 'hauntCell', 'haunt', 'from'], whereSet: 'hauntCell' },
    { on: ['owner', 'from', 'id', 'to'] },
    { on: ['owner', 'to', 'id', 'from'] },
    { on: ['owner', 'lat', 'id', 'lon'] },
    { on: ['replacedUntil'], whereSet: 'replacedUntil' },
    EXPIRY_INDEX,
  ],
};

/** Spots that the user does not want suggested again. */
export const dismissedSpots: Table<Retained & Position> = {
  name: 'dismissed_spots',
  columns: { lat: 'number', lon: 'number', ...RETAINED_COLUMNS },
  indexes: [EXPIRY_INDEX],
};

export const historyTables: AnyTable[] = [fixChunks, nearMisses, stays, dismissedSpots];
