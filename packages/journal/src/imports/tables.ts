import { DAY } from '@sojourn/core/time';
import { type AnyTable, EXPIRY_INDEX, type Table } from '@sojourn/store';

export interface Skipped {
  what: 'records' | 'fixes' | 'visits' | 'stays' | 'places';
  /** Completes "skipped 3 visits: …". */
  reason: string;
  count: number;
  /** Such as "line 12", where that is known. */
  first?: string;
}

/** How far an import of history has come. */
export interface ImportProgress {
  /** From 0 to 1. */
  share: number;
  fixes: number;
  /** The times of the first and last fix. */
  from: number | null;
  to: number | null;
  /** Those added. */
  visits: number;
  stays: number;
  skipped: Skipped[];
}

/** An import that runs in the background of an API process. Its id starts with its sortable start. */
export interface ImportJob extends ImportProgress {
  id: string;
  name: string;
  status: 'running' | 'done' | 'failed';
  startedAt: number;
  updatedAt: number;
  problem?: { message: string; field?: string };
}

export const importJobs: Table<ImportJob, 'expiresAt'> = {
  name: 'import_jobs',
  columns: {
    id: 'text',
    name: 'text',
    status: 'text',
    startedAt: 'number',
    updatedAt: 'number',
    problem: 'json',
    share: 'number',
    fixes: 'number',
    from: 'number or null',
    to: 'number or null',
    visits: 'number',
    stays: 'number',
    skipped: 'json',
  },
  derived: { expiresAt: ({ updatedAt }) => updatedAt + 7 * DAY },
  indexes: [EXPIRY_INDEX],
};

export const importTables: AnyTable[] = [importJobs];
