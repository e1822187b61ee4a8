import { SECOND } from '@sojourn/core/time';
import type { Platform, StoreAndClock } from '@sojourn/platform';
import { InputError, UnavailableError } from '@sojourn/runtime/errors';
import { repeat } from '@sojourn/runtime/repeat';
import { newId } from '@sojourn/runtime/tokens';
import { sortableTime } from '@sojourn/store';
import { type FileToImport, readContents } from './contents.ts';
import { importHistory, noProgress } from './history.ts';
import { type ImportJob, importJobs } from './tables.ts';

const REPORT_EVERY_MS = SECOND;
/** A job that has not reported for this long has lost its process. */
const INTERRUPTED_AFTER_MS = 30 * SECOND;
const MOST_LISTED = 50;
/** Reading takes about this much of an import's time. */
const READING_SHARE = 0.6;
const INTERRUPTED = 'The import was interrupted. Send the file again: what was already added is not added twice.';

/** The job's current status: one whose process has stopped reporting counts as failed. */
export function currentJob(job: ImportJob, now: number): ImportJob {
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
  const job: ImportJob = { id, name, status: 'running', startedAt: now, updatedAt: now, ...noProgress() };
  await store.insert(importJobs, userId, id, job);
  return job;
}

function problemOf({ log }: Platform, error: unknown): ImportJob['problem'] {
  if (error instanceof InputError) return { message: error.message, field: error.field };
  log.error({ err: error }, 'An import failed');
  if (error instanceof UnavailableError) return { message: INTERRUPTED };
  return { message: 'Something went wrong in Sojourn. The operator can find it in the log.' };
}

/** Does the job and records how it went. It stops early on `stopping`, or once its row has been removed. */
export async function runJob(
  platform: Platform,
  userId: string,
  started: ImportJob,
  file: FileToImport & { release(): Promise<void> },
  stopping: AbortSignal,
): Promise<void> {
  const { store, clock, log } = platform;
  const job = structuredClone(started);
  let removed = false;
  const report = async (): Promise<void> => {
    removed = !(await store.update(importJobs, userId, job.id, (row) => row && { ...job, updatedAt: clock.now() }));
  };
  const reach = (share: number, fixes = job.fixes): void => {
    if (removed || stopping.aborted) throw new InputError(INTERRUPTED);
    Object.assign(job, { share, fixes });
  };
  const reports = repeat({ name: 'Reporting an import', everyMs: REPORT_EVERY_MS, log }, report);
  let end: Partial<ImportJob>;
  try {
    const contents = await readContents(file, clock.now(), (share, fixes) => reach(share * READING_SHARE, fixes));
    await importHistory(platform, userId, { ...contents, name: file.name }, job, (share) =>
      reach(READING_SHARE + share * (1 - READING_SHARE)),
    ).finally(() => contents.fixes.close());
    end = { status: 'done', share: 1 };
  } catch (error) {
    end = { status: 'failed', problem: problemOf(platform, error) };
  }
  // The upload is released before the job shows as finished, so that the user can send their next file at once.
  await Promise.allSettled([file.release(), reports.stop()]);
  Object.assign(job, end);
  await report().catch((err) => log.warn({ err }, 'The end of an import could not be recorded'));
}
