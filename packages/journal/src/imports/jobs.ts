import { SECOND } from '@sojourn/core/time';
import type { Platform, StoreAndClock } from '@sojourn/platform';
import { InputError, UnavailableError } from '@sojourn/runtime/errors';
import { repeat } from '@sojourn/runtime/repeat';
import { newId } from '@sojourn/runtime/tokens';
import { sortableTime } from '@sojourn/store';
import { type Contents, type FileToImport, readContents } from './contents.ts';
import { importHistory } from './history.ts';
import { type ImportJob, importJobs } from './tables.ts';
import { INTERRUPTED } from './writes.ts';

const REPORT_EVERY_MS = SECOND;
/** A job that has not reported for this long has lost its process. */
const INTERRUPTED_AFTER_MS = 30 * SECOND;
const MOST_LISTED = 500;
/** Reading takes about this much of an import's time. */
const READING_SHARE = 0.4;
const UNDOING = 'This import is being undone. If it stays in the list, undo it again.';

/** The job's current status: one whose process has stopped reporting counts as failed. */
export function currentJob(job: ImportJob, now: number): ImportJob {
  if (job.isUndoing) return { ...job, status: 'failed', problem: { message: UNDOING } };
  if (job.status !== 'running' || now - job.updatedAt < INTERRUPTED_AFTER_MS) return job;
  return { ...job, status: 'failed', problem: { message: INTERRUPTED } };
}

/** The newest first. */
export async function listJobs({ store, clock }: StoreAndClock, userId: string): Promise<ImportJob[]> {
  const jobs = await store.values(importJobs, userId, { descending: true, limit: MOST_LISTED });
  return jobs.map((job) => currentJob(job, clock.now()));
}

export async function addJob({ store, clock }: StoreAndClock, userId: string, name: string): Promise<ImportJob> {
  const now = clock.now();
  const id = `${sortableTime(now)}-${newId()}`;
  const progress = { share: 0, fixes: 0, from: null, to: null, visits: 0, stays: 0, fixesKept: 0, amended: 0 };
  const job: ImportJob = { id, name, status: 'running', startedAt: now, updatedAt: now, ...progress, skipped: [] };
  await store.insert(importJobs, userId, id, job);
  return job;
}

function problemOf({ log }: Platform, error: unknown): ImportJob['problem'] {
  if (error instanceof InputError) return { message: error.message, field: error.field };
  log.error({ err: error }, 'An import failed');
  if (error instanceof UnavailableError) return { message: INTERRUPTED };
  return { message: 'Something went wrong in Sojourn. The operator can find it in the log.' };
}

/**
 * Runs `work`, which keeps its copy of the job up to date, and records how it goes. `reach` throws once the job has been
 * removed or undone. What `work` throws is recorded, and thrown on.
 */
export async function trackJob(
  platform: Platform,
  userId: string,
  started: ImportJob,
  work: (job: ImportJob, reach: (share: number) => void) => Promise<void>,
): Promise<ImportJob> {
  const { store, clock, log } = platform;
  const job = structuredClone(started);
  let isStopped = false;
  const report = async (): Promise<void> => {
    const row = await store.update(importJobs, userId, job.id, (stored) =>
      stored && !stored.isUndoing ? { ...job, updatedAt: clock.now() } : undefined,
    );
    isStopped = !row || row.isUndoing === true;
  };
  const reports = repeat({ name: 'Reporting an import', everyMs: REPORT_EVERY_MS, log }, report);
  try {
    await work(job, (share) => {
      if (isStopped) throw new InputError(INTERRUPTED);
      job.share = share;
    });
    return Object.assign(job, { status: 'done', share: 1 });
  } catch (error) {
    Object.assign(job, { status: 'failed', problem: problemOf(platform, error) });
    throw error;
  } finally {
    await reports.stop();
    await report().catch((err) => log.warn({ err }, 'The end of an import could not be recorded'));
  }
}

interface Upload extends FileToImport {
  /** Swarm's ids of the check-ins that Sojourn posted there. */
  readPosted(): Promise<ReadonlySet<string>>;
  release(): Promise<void>;
}

/** Reads and imports an upload. It stops early on `stopping`, and never throws: the job says how it went. */
export async function runJob(
  platform: Platform,
  userId: string,
  started: ImportJob,
  file: Upload,
  stopping: AbortSignal,
): Promise<void> {
  await trackJob(platform, userId, started, async (job, report) => {
    const reach = (share: number, fixes = job.fixes): void => {
      if (stopping.aborted) throw new InputError(INTERRUPTED);
      report(share);
      job.fixes = fixes;
    };
    let contents: Contents | undefined;
    try {
      const posted = await file.readPosted();
      contents = await readContents(file, platform.clock.now(), (share, fixes) => reach(share * READING_SHARE, fixes));
      await importHistory(platform, userId, { ...contents, posted }, job, (share) =>
        reach(READING_SHARE + share * (1 - READING_SHARE)),
      );
    } finally {
      contents?.fixes.close();
      // The upload is released before the job shows as finished, so that the user can send their next file at once.
      await Promise.allSettled([file.release()]);
    }
  }).catch(() => {});
}
