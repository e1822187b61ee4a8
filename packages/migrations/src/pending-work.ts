import type { Departure, NearMiss, Stay } from '@sojourn/core/detection';
import type { VisitRecord } from '@sojourn/journal';
import type { Table } from '@sojourn/store';
import type { PackedFix } from '@sojourn/tracking';

/** Something that format 1 had decided and noted in the track, and had written to other tables in part or not at all. */
export type OutboxEntry =
  | { kind: 'visit'; visit: VisitRecord }
  | { kind: 'confirmation'; visitId: string; number: number; at: number }
  | ({ kind: 'departure' } & Departure)
  | { kind: 'near-miss'; nearMiss: NearMiss }
  | { kind: 'stay'; stay: Stay }
  | { kind: 'wrong-clock'; device: string; at: number; ahead: boolean };

/** A row with neither field is for a user who has erased something. */
export interface PendingWork {
  outbox?: OutboxEntry[];
  /** They had left the queue, and some may have reached the track too. */
  heldFixes?: PackedFix[];
}

/** Holds users' work in flight from when their rows are converted until it is finished. */
export const pendingWork: Table<PendingWork> = {
  name: 'migration_work',
  columns: { outbox: 'json', heldFixes: 'json' },
};
