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
interface ImportProgress {
  /** From 0 to 1. */
  share: number;
  fixes: number;
  /** The times of the first and last fix or check-in. */
  from: number | null;
  to: number | null;
  /** Those added. */
  visits: number;
  stays: number;
  /** Those added to history. This and the next are absent from an import by 0.1.0, which cannot be undone. */
  fixesKept?: number;
  /** Visits that were there already, and gained their times or a note. */
  amended?: number;
  skipped: Skipped[];
}

/** An import that runs in the background of an API process. Its id starts with its sortable start. */
export interface ImportJob extends ImportProgress {
  id: string;
  name: string;
  status: 'running' | 'done' | 'failed';
  startedAt: number;
  updatedAt: number;
  /** Its undoing has begun, so it may write no more. */
  isUndoing?: boolean;
  problem?: { message: string; field?: string };
}

/** Whether it may have added anything. One that failed after reading its file may have added more than it reported. */
export function canUndo({ status, from, visits, stays, fixesKept, amended = 0 }: ImportJob): boolean {
  if (fixesKept === undefined) return false;
  return status === 'done' ? visits + stays + fixesKept + amended > 0 : status === 'running' || from !== null;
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
    fixesKept: 'number',
    amended: 'number',
    isUndoing: 'boolean',
    skipped: 'json',
  },
  derived: { expiresAt: (job) => (canUndo(job) ? null : job.updatedAt + 7 * DAY) },
  indexes: [EXPIRY_INDEX],
};

export const importTables: AnyTable[] = [importJobs];
