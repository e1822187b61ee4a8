import type { NearMiss, Stay } from '@sojourn/core/detection/decision';
import type { Position } from '@sojourn/core/geo/fix';
import { DAY } from '@sojourn/core/time/time';
import type { AnyTable, Table } from '@sojourn/store/table';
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

export type FixChunk = Retained & { run: FixRun };

/** A chunk's id starts with the hour of its fixes. */
export const fixChunks: Table<FixChunk> = {
  name: 'fix_chunks',
  expiresAt: (chunk) => chunk.expiresAt,
};

export const nearMisses: Table<Retained & NearMiss> = {
  name: 'near_misses',
  orders: { start: (nearMiss) => nearMiss.from },
  expiresAt: (nearMiss) => nearMiss.expiresAt,
};

/** Stops at no place, from which places are suggested. The id is the sortable time of the start. */
export const stays: Table<Retained & Stay> = { name: 'stays', expiresAt: (stay) => stay.expiresAt };

/** Spots that the user does not want suggested again. */
export const dismissedSpots: Table<Retained & Position> = {
  name: 'dismissed_spots',
  expiresAt: (spot) => spot.expiresAt,
};

export const historyTables: AnyTable[] = [fixChunks, nearMisses, stays, dismissedSpots];
