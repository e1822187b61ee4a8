import { HOUR } from '@sojourn/core/time';
import { type AnyTable, EXPIRY_INDEX, type Table } from '@sojourn/store';
import type { ServiceName } from '../service.ts';

/** One running process. */
export interface Presence {
  id: string;
  services: ServiceName[];
  host: string;
  pid: number;
  /** From `upSince` to `seenAt` it could always reach the store and the queue, and had room for uploads. */
  upSince: number;
  seenAt: number;
  stopped?: true;
}

/** System rows. They outlive their process, as timers need to know when a collector was up. */
export const presences: Table<Presence, 'expiresAt'> = {
  name: 'presences',
  columns: {
    id: 'text',
    services: 'json',
    host: 'text',
    pid: 'number',
    upSince: 'number',
    seenAt: 'number',
    stopped: 'boolean',
  },
  derived: { expiresAt: ({ seenAt }) => seenAt + HOUR },
  indexes: [EXPIRY_INDEX],
  transient: true,
};

/** Which processor reads which partition. */
export interface Assignment {
  /** When each processor's lease runs out. */
  leases: Record<string, number>;
  /** By partition. */
  owners: (string | null)[];
}

/** One system row, so that a single version check decides every hand-over. */
export const assignments: Table<Assignment> = {
  name: 'assignments',
  columns: { leases: 'json', owners: 'json' },
  transient: true,
};

export const workerTables: AnyTable[] = [presences, assignments];
