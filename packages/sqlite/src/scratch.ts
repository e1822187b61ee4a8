import { DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';
import type { Value } from './connection.ts';

const CACHE_KILOBYTES = 24 * 1024;
const VALUES_A_STATEMENT = 600;

export type ScratchDatabase = DatabaseSyncInstance;

/**
 * For sorting and joining more than fits in memory. Its file, under `TMPDIR`, has no name, so not even a crash leaves
 * it behind. Its calls block, so it is no tool for a process that serves.
 */
export function openScratchDatabase(): ScratchDatabase {
  const db = new DatabaseSync('', { returnArrays: true });
  db.exec(`PRAGMA journal_mode = OFF; PRAGMA cache_size = -${CACHE_KILOBYTES}; BEGIN`);
  return db;
}

/** Fills a table many rows at a time, as a call to the driver costs more than a row. A repeated key is ignored. */
export class Inserter {
  readonly #db: ScratchDatabase;
  readonly #sqlFor: (values: number) => string;
  #full: ReturnType<ScratchDatabase['prepare']> | undefined;
  #values: Value[] = [];

  constructor(db: ScratchDatabase, table: string, columns: number) {
    this.#db = db;
    const row = `(${Array(columns).fill('?')})`;
    this.#sqlFor = (values) => `INSERT OR IGNORE INTO ${table} VALUES ${Array(values / columns).fill(row)}`;
  }

  add(...row: Value[]): void {
    if (this.#values.push(...row) < VALUES_A_STATEMENT) return;
    this.#full ??= this.#db.prepare(this.#sqlFor(this.#values.length));
    this.#full.run(...this.#values);
    this.#values = [];
  }

  flush(): void {
    if (this.#values.length > 0) this.#db.prepare(this.#sqlFor(this.#values.length)).run(...this.#values);
    this.#values = [];
  }
}

/** The driver's iterator does not keep its statement alive, and crashes the process if that is collected. */
const iterating = new Set<unknown>();

/** A query's rows, one at a time. */
export function* rowsOf<Row extends Value[]>(db: ScratchDatabase, sql: string): Generator<Row> {
  const statement = db.prepare(sql);
  iterating.add(statement);
  try {
    yield* statement.iterate();
  } finally {
    iterating.delete(statement);
  }
}
