import { rethrowOutage } from '@sojourn/runtime/errors';
import {
  type AnyClientBulkWriteModel,
  BSON,
  type ClientBulkWriteResult,
  type ClientSession,
  type Document,
  type MongoClient,
  MongoClientBulkWriteError,
  MongoServerError,
} from 'mongodb';
import { backOff } from '../commit.ts';
import type { Rejection, Write } from '../port.ts';
import { keyText, rowName } from '../table.ts';
import { asStoreError, codeOf } from './connection.ts';
import { writeModel } from './documents.ts';

const DUPLICATE_KEY = 11_000;
/** LockTimeout, WriteConflict, SnapshotUnavailable and NoSuchTransaction: nothing was written, and a retry may work. */
const CONTENTION = new Set<unknown>([24, 112, 246, 251]);
const LONGEST_CONTENTION_MS = 30_000;
const LONGEST_BACKOFF_MS = 1000;
/** Our transactions go from their one write straight to the commit, so one that is idle for this long is orphaned. */
const ORPHANED_AFTER_MS = 3000;

type Rejections = Map<Write[], Rejection>;

function isMet(write: Write, index: number, { updateResults, deleteResults }: ClientBulkWriteResult): boolean {
  if (write.expect === 'any' && write.action !== 'lock') return true;
  const updated = updateResults?.get(index);
  const matched = updated?.didUpsert ? 0 : (updated?.matchedCount ?? deleteResults?.get(index)?.deletedCount);
  return matched === (write.expect === 'absent' ? 0 : 1);
}

/** A transaction that shares a row with an earlier rejected one saw writes that will be undone, so it is tried again. */
function rejectionsIn(transactions: Write[][], result: ClientBulkWriteResult): Rejections {
  const rejections: Rejections = new Map();
  const undone = new Set<string>();
  let start = 0;
  for (const writes of transactions) {
    const unmet = writes.find((write, i) => !isMet(write, start + i, result));
    const isInDoubt = undone.size > 0 && writes.some((write) => undone.has(rowName(write.table, write)));
    if (unmet && !isInDoubt) rejections.set(writes, { unmet });
    if (unmet || isInDoubt) {
      // A write that was not met changed nothing. So all who lost the race for one row are rejected in one try.
      const applied = writes.filter((write, i) => isMet(write, start + i, result));
      for (const write of applied)
        if (write.action === 'save' || write.action === 'remove') undone.add(rowName(write.table, write));
    }
    start += writes.length;
  }
  return rejections;
}

/**
 * MongoDB aborts whoever comes second to a row, so two processes that commit the same transactions in different orders
 * can keep aborting each other. Sorting by first row gives both one order. Any other clash is left to the backoff.
 */
function inLockOrder(transactions: Write[][]): Write[][] {
  const firstKey = ([write]: Write[]): string => (write ? keyText(write) : '');
  return transactions.toSorted((a, b) => Number(firstKey(a) > firstKey(b)) - Number(firstKey(a) < firstKey(b)));
}

function rejectionFor(cause: unknown): Rejection {
  if (codeOf(cause) === DUPLICATE_KEY) return { duplicate: true };
  const error = asStoreError(cause);
  rethrowOutage(error);
  return { error };
}

/** Commits a group of our transactions in a few round trips. */
export class Committer {
  readonly #client: MongoClient;
  readonly #database: string;

  constructor(client: MongoClient, database: string) {
    this.#client = client;
    this.#database = database;
  }

  /**
   * A write to one document is atomic by itself. Such writes, as of leases, are the ones that processes race for, and
   * in a MongoDB transaction each lost race would abort the whole group.
   */
  async commit(transactions: Write[][]): Promise<(Rejection | undefined)[]> {
    const watch = setInterval(() => this.#abortOrphans().catch(() => {}), ORPHANED_AFTER_MS / 3);
    const rejections: Rejections = new Map();
    const singles = transactions.filter(({ length }) => length === 1);
    try {
      await this.#writeEach(singles, rejections);
      await this.#writeTogether(inLockOrder(transactions.filter(({ length }) => length > 1)), rejections);
    } finally {
      clearInterval(watch);
    }
    return transactions.map((writes) => rejections.get(writes));
  }

  async #writeEach(singles: Write[][], rejections: Rejections): Promise<void> {
    const models = new Map<Write[], AnyClientBulkWriteModel<Document>>();
    for (const writes of singles) {
      try {
        const model = writeModel(this.#database, writes[0] as Write);
        // Where the driver cannot encode one write of a bulk, it does not say which of the others it has sent.
        BSON.serialize(model, { ignoreUndefined: true });
        models.set(writes, model);
      } catch (error) {
        rejections.set(writes, { error });
      }
    }
    if (models.size === 0) return;
    const { result, errors } = await this.#client
      .bulkWrite([...models.values()], { ordered: false, verboseResults: true })
      .then(
        (whole) => ({ result: whole, errors: undefined }),
        (error) => {
          const isPartial =
            error instanceof MongoClientBulkWriteError && !error.cause && error.writeConcernErrors.length === 0;
          if (!isPartial) throw asStoreError(error);
          return { result: error.partialResult as ClientBulkWriteResult, errors: error.writeErrors };
        },
      );
    for (const [index, writes] of [...models.keys()].entries()) {
      const [write, error] = [writes[0] as Write, errors?.get(index)];
      if (error) rejections.set(writes, rejectionFor(new MongoServerError(error)));
      else if (!isMet(write, index, result)) rejections.set(writes, { unmet: write });
    }
  }

  /** As one transaction of MongoDB's. Those that are rejected are left out of the next try. */
  async #writeTogether(transactions: Write[][], rejections: Rejections): Promise<void> {
    for (let left = transactions; left.length > 0; left = left.filter((writes) => !rejections.has(writes))) {
      try {
        const found = await this.#tryThroughContention(left);
        if (found.size === 0) return;
        for (const [writes, rejection] of found) rejections.set(writes, rejection);
      } catch (cause) {
        const rejection = rejectionFor(cause);
        if (left.length === 1) return void rejections.set(left[0] as Write[], rejection);
        // One transaction's bad data must not fail the others, so each half is tried on its own.
        await this.#writeTogether(left.slice(0, left.length >> 1), rejections);
        return this.#writeTogether(left.slice(left.length >> 1), rejections);
      }
    }
  }

  async #tryThroughContention(transactions: Write[][]): Promise<Rejections> {
    const startedAt = performance.now();
    for (let tries = 1; ; tries++) {
      try {
        return await this.#client.withSession((session) => this.#try(session, transactions));
      } catch (error) {
        const waitedMs = performance.now() - startedAt;
        if (!CONTENTION.has(codeOf(error)) || waitedMs > LONGEST_CONTENTION_MS) throw error;
        await backOff(tries, LONGEST_BACKOFF_MS);
      }
    }
  }

  /** Ending the session aborts what was not committed. */
  async #try(session: ClientSession, transactions: Write[][]): Promise<Rejections> {
    const models = transactions.flat().map((write) => writeModel(this.#database, write));
    session.startTransaction();
    const result = await this.#client.bulkWrite(models, { session, verboseResults: true });
    const rejections = rejectionsIn(transactions, result);
    if (rejections.size === 0) await session.commitTransaction();
    return rejections;
  }

  /** A process that dies or freezes in mid-commit keeps its locks, by default for a minute. This frees them sooner. */
  async #abortOrphans(): Promise<void> {
    const admin = this.#client.db('admin');
    const idle = {
      type: 'idleSession',
      appName: this.#client.options.appName,
      'transaction.timeInactiveMicros': { $gt: ORPHANED_AFTER_MS * 1000 },
    };
    const pipeline = [{ $currentOp: { idleSessions: true } }, { $match: idle }];
    const orphans = await admin.aggregate(pipeline).toArray();
    if (orphans.length > 0) await admin.command({ killSessions: orphans.map(({ lsid }) => ({ id: lsid.id })) });
  }
}
