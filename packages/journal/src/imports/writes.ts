import { changeUser, requireUser, type User } from '@sojourn/accounts';
import type { TimeRange } from '@sojourn/core/time';
import type { StoreAndClock } from '@sojourn/platform';
import { InputError } from '@sojourn/runtime/errors';
import type { Transaction } from '@sojourn/store';
import { storedTrack } from '@sojourn/tracking';
import { noteSkip } from './contents.ts';
import { type ImportJob, importJobs, type Skipped } from './tables.ts';

export const INTERRUPTED =
  'The import was interrupted. Send the file again: what was already added is not added twice.';
export const OFF_RECORD = 'in an erased range, or a pause without recording';
export const ALREADY_THERE = 'already there';
export const NO_HISTORY = 'you keep no history';

export interface Import extends StoreAndClock {
  userId: string;
  job: ImportJob;
}

/** One transaction of an import, with the user's settings and erasures, which may change during a long one. */
export interface Write {
  transaction: Transaction;
  importId: string;
  user: User;
  erased: TimeRange[];
  now: number;
  /** These count once the transaction has committed. */
  count(what: 'visits' | 'stays' | 'fixesKept' | 'amended', count?: number): void;
  skip(what: Skipped['what'], reason: string, count?: number): void;
}

export function write({ store, clock, userId, job }: Import, work: (write: Write) => Promise<void>): Promise<void> {
  return store.transaction(async (transaction) => {
    // Erasing, undoing and changing places or settings also rewrite this row, so each makes this transaction retry.
    await changeUser(transaction, userId, (unchanged) => unchanged);
    const [user, track, stored] = await Promise.all([
      requireUser(store, userId),
      storedTrack(store, userId),
      store.get(importJobs, userId, job.id),
    ]);
    if (!stored || stored.isUndoing) throw new InputError(INTERRUPTED);
    await work({
      transaction,
      importId: job.id,
      user,
      erased: track?.state.erased ?? [],
      now: clock.now(),
      count: (what, count = 1) =>
        transaction.afterCommit(() => Object.assign(job, { [what]: (job[what] ?? 0) + count })),
      skip: (what, reason, count) => transaction.afterCommit(() => noteSkip(job.skipped, { what, reason }, count)),
    });
  });
}
