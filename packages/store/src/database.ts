import { UnavailableError } from '@sojourn/runtime/errors';
import { batcherOf } from './batcher.ts';
import { backOff, commit, DuplicateError, newVersion, writeOf } from './commit.ts';
import type { StoreAdapter } from './port.ts';
import { EVERYONE, type Scope, type Where } from './query.ts';
import { Reader } from './reader.ts';
import { type Change, owners, Store } from './store.ts';
import type { AnyTable, Field, Table } from './table.ts';
import { Transaction } from './transaction.ts';

const MOST_TRIES = 100;
const LONGEST_BACKOFF_MS = 200;
/** Few enough that other commits get in between. */
const REMOVED_AT_ONCE = 500;

/** The store itself. Each write outside `transaction` commits on its own. */
export class Database extends Store {
  /** Backups and account deletion work from this list. */
  readonly tables: AnyTable[];

  constructor(adapter: StoreAdapter, tables: AnyTable[]) {
    super(batcherOf(adapter));
    this.tables = [owners, ...tables];
  }

  prepare(tables: AnyTable[] = this.tables): Promise<void> {
    return this.batcher.adapter.prepare(tables);
  }

  async transaction<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    let metDuplicate = false;
    // A duplicate may be a row that was added since `work` looked. One rerun lets `work` find it, and say what it is.
    const rerunOnce = (error: unknown): false => {
      if (!(error instanceof DuplicateError) || metDuplicate) throw error;
      metDuplicate = true;
      return false;
    };
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const transaction = new Transaction(this.batcher);
      const result = await work(transaction);
      if (await transaction.commit().catch(rerunOnce)) return result;
      if (tries > 0) await backOff(tries, LONGEST_BACKOFF_MS);
    }
    throw new UnavailableError('Too many writers are changing the same rows.');
  }

  /** Runs `work` once. False where a row that it read has changed, and so nothing was written. */
  async tryTransaction(work: (transaction: Transaction) => Promise<void>): Promise<boolean> {
    const transaction = new Transaction(this.batcher);
    await work(transaction);
    return transaction.commit();
  }

  afterCommit(effect: () => void): void {
    effect();
  }

  async write<T, D extends string>(table: Table<T, D>, change: Change<T>): Promise<number | undefined> {
    const version = newVersion();
    return (await commit(this.batcher, [writeOf(table, change, change.expect, version, change.value)]))
      ? version
      : undefined;
  }

  async removeWhere<T, D extends string>(table: Table<T, D>, scope: Scope, where?: Where<Field<T, D>>): Promise<void> {
    while (await this.#removePage(table, scope, (where ?? {}) as Where));
  }

  /** Removes all the rows of many owners, a page at a time. */
  async removeOwnedBy(table: AnyTable, ownerIds: string[]): Promise<void> {
    while (await this.#removePage(table, EVERYONE, { owner: { in: ownerIds } }));
  }

  /** Removes a page of expired rows, and says whether there may be more. */
  removeExpired(table: AnyTable, now: number): Promise<boolean> {
    return this.#removePage(table, EVERYONE, { expiresAt: { lte: now } });
  }

  /** Reads the data as it is at this moment, until closed. MongoDB keeps a snapshot for five minutes by default. */
  async snapshot(): Promise<Reader & { close(): Promise<void> }> {
    const adapter = await this.batcher.adapter.snapshot();
    return Object.assign(new Reader(batcherOf(adapter)), { close: () => adapter.close() });
  }

  shredRemoved(): void {
    this.batcher.adapter.shredRemoved();
  }

  close(): Promise<void> {
    return this.batcher.adapter.close();
  }

  async #removePage(table: AnyTable, scope: Scope, where: Where): Promise<boolean> {
    return (await this.batcher.adapter.removeSome(table, scope, where, REMOVED_AT_ONCE)) === REMOVED_AT_ONCE;
  }
}
