import { HOUR } from '@sojourn/core/time/time';
import type { AnyTable, Table } from '@sojourn/store/table';
import type { ServiceName } from '../service.ts';

/** One running process. */
export interface Presence {
  id: string;
  services: ServiceName[];
  host: string;
  pid: number;
  /** From `upSince` to `seenAt` it could reach the store and the queue without a break. */
  upSince: number;
  seenAt: number;
  stopped?: true;
}

/** System rows. They outlive the process, as evidence of when phones could be heard. */
export const presences: Table<Presence> = {
  name: 'presences',
  expiresAt: (presence) => presence.seenAt + HOUR,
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
export const assignments: Table<Assignment> = { name: 'assignments', transient: true };

export const workerTables: AnyTable[] = [presences, assignments];
