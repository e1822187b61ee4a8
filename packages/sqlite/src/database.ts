import { closeSync, openSync } from 'node:fs';
import { createRequire } from 'node:module';
import { messageOf, UnavailableError } from '@sojourn/runtime/errors';
import { Slots } from '@sojourn/runtime/slots';
import type { Reply, Request, Result, Statement, Value } from './connection.ts';
import { type Link, linkTo } from './thread.ts';

export type { Statement, Value };

const PRAGMAS = [
  'journal_mode = WAL',
  // A commit survives a power cut, which is what a phone's 200 promises.
  'synchronous = FULL',
  // Busy pages are written many times between checkpoints, and copied only once.
  'wal_autocheckpoint = 4000',
  // On macOS a plain sync stops at the drive's cache.
  'fullfsync = ON',
  'checkpoint_fullfsync = ON',
  // Deleted positions are overwritten, not left readable in free pages.
  'secure_delete = ON',
  // Else a statement that changes many rows copies each page to a temporary file first.
  'temp_store = MEMORY',
];
const LONGEST_LOCK_WAIT_MS = 10_000;
/** Often enough that deleted rows leave the disk within a minute, though several tries meet a lock. */
const SCRUB_EVERY_MS = 10_000;
/** Writers stand behind a scrub while it waits, as for another program's long read. */
const SCRUB_LOCK_WAIT_MS = 200;
/** A rebuild holds up every write, for a fraction of a second at this size. */
const LARGEST_REBUILT_BYTES = 32 * 1024 * 1024;
/** Holds ten years of one person's visits. */
const READER_CACHE_KILOBYTES = 32 * 1024;
/** How SQLite words the failures that are no fault of the statement. */
const OUTAGES = [
  'database is locked',
  'database table is locked',
  'database or disk is full',
  'disk I/O error',
  'unable to open database file',
  'attempt to write a readonly database',
  'out of memory',
  'locking protocol',
  'database disk image is malformed',
  'file is not a database',
];

function isOutage(message: string): boolean {
  return OUTAGES.some((words) => message.startsWith(words));
}

function errorFrom(message: string): Error {
  return new (isOutage(message) ? UnavailableError : Error)(`SQLite: ${message}`);
}

interface Pending {
  resolve: (results: Result[]) => void;
  reject: (error: Error) => void;
}

/**
 * One SQLite file, on a thread of its own so that a slow disk and other processes' locks do not stall the event loop.
 * Writes that arrive together share one commit. Statements are cached by their text, so keep values out of it.
 */
export class SqliteDatabase {
  readonly path: string;
  readonly #thread: Link;
  readonly #pending = new Slots<Pending>();
  readonly #scrubbing: NodeJS.Timeout | undefined;
  #failure: Error | undefined;
  #closing: Promise<void> | undefined;
  #wantsRebuild = false;

  constructor(path: string, morePragmas: string[] = []) {
    this.path = path;
    try {
      // SQLite gives its side files the permissions of the database.
      closeSync(openSync(path, 'ax', 0o600));
    } catch (cause) {
      const exists = (cause as NodeJS.ErrnoException).code === 'EEXIST';
      if (!exists) throw new UnavailableError(`${path} cannot be created: ${messageOf(cause)}`, { cause });
    }
    const settings = {
      driverPath: createRequire(import.meta.url).resolve('@photostructure/sqlite'),
      path,
      pragmas: [`busy_timeout = ${LONGEST_LOCK_WAIT_MS}`, ...PRAGMAS, ...morePragmas],
    };
    this.#thread = linkTo(settings, (cause) => this.#fail(`${path} cannot be used: ${cause.message}`));
    this.#thread.port.on('message', (replies: Reply[]) => {
      for (const reply of replies) this.#settle(reply);
    });
    if (!this.isBorrowed) this.#scrubbing = setInterval(() => this.#scrub(), SCRUB_EVERY_MS).unref();
  }

  /** Another thread of this process opened the file, and lent its connection. */
  get isBorrowed(): boolean {
    return this.#thread.isBorrowed;
  }

  /** The rows of one query, each an array of its columns. */
  async read<Row extends Value[]>(sql: string, params: Value[] = []): Promise<Row[]> {
    const [rows] = await this.#send(false, [{ sql, params }]);
    return rows as Row[];
  }

  /** Several queries, in order, in one round trip. */
  readEach(statements: Statement[]): Promise<Value[][][]> {
    return this.#send(false, statements);
  }

  /** Runs the statements atomically, and gives each one's rows once they are on disk. */
  write(statements: Statement[]): Promise<Value[][][]> {
    return this.#send(true, statements);
  }

  /** Several transactions in one commit, each of which succeeds or fails on its own. */
  async writeEach(transactions: Statement[][]): Promise<Result[]> {
    const results = await this.#request(true, transactions);
    for (const result of results) if ('error' in result && isOutage(result.error)) throw errorFrom(result.error);
    return results;
  }

  /** Another connection to the file, on another thread, whose reads hold up nothing here. It leaves scrubs to this one. */
  openReader(): SqliteDatabase {
    const reader = new SqliteDatabase(this.path, ['query_only = ON', `cache_size = -${READER_CACHE_KILOBYTES}`]);
    clearInterval(reader.#scrubbing);
    return reader;
  }

  /** From now on reads see the file as it is at this moment, and nothing can be written. */
  async beginSnapshot(): Promise<void> {
    clearInterval(this.#scrubbing);
    await this.#send(false, [{ sql: 'BEGIN' }, { sql: 'SELECT count(*) FROM sqlite_schema' }]);
  }

  /**
   * Has the file rebuilt at the next scrub, unless it is large. When SQLite moves a row between pages, it can leave a
   * piece in the unused part of the old page, and `secure_delete` does not reach that.
   */
  rebuildSoon(): void {
    this.#wantsRebuild = true;
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    clearInterval(this.#scrubbing);
    // The thread answers in order, so this waits for the work already sent.
    await this.write([]).catch(() => {});
    if (!this.isBorrowed) await this.#scrub();
    this.#fail('The database is closed.');
    await this.#thread.end();
  }

  /** Empties the WAL, where old copies of deleted rows stay readable. What fails is left to the next scrub. */
  async #scrub(): Promise<void> {
    const waiting = (ms: number): Statement => ({ sql: `PRAGMA busy_timeout = ${ms}` });
    const checkpoint = (mode: string): Statement => ({ sql: `PRAGMA wal_checkpoint(${mode})` });
    if (this.#wantsRebuild) await this.#rebuild().catch(() => this.rebuildSoon());
    // The first does most of the copying, and holds up no writer.
    const steps = [checkpoint('PASSIVE'), waiting(SCRUB_LOCK_WAIT_MS), checkpoint('TRUNCATE')];
    const usual = waiting(LONGEST_LOCK_WAIT_MS);
    await this.#send(false, [...steps, usual]).catch(() => this.#send(false, [usual]).catch(() => {}));
  }

  async #rebuild(): Promise<void> {
    this.#wantsRebuild = false;
    const size =
      'SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size';
    const [[bytes] = [0]] = await this.read<[number]>(size);
    if (bytes <= LARGEST_REBUILT_BYTES) await this.read('VACUUM');
  }

  async #send(write: boolean, statements: Statement[]): Promise<Value[][][]> {
    const [result] = await this.#request(write, [statements]);
    if (result && 'rows' in result) return result.rows;
    throw errorFrom(result && 'error' in result ? result.error : 'a required statement met no row');
  }

  #request(write: boolean, transactions: Statement[][]): Promise<Result[]> {
    if (this.#failure) return Promise.reject(this.#failure);
    return new Promise((resolve, reject) => {
      const request: Request = { id: this.#pending.add({ resolve, reject }), write, transactions };
      this.#thread.port.postMessage(request);
    });
  }

  #settle(reply: Reply): void {
    const pending = this.#pending.take(reply.id);
    if ('results' in reply) pending?.resolve(reply.results);
    else pending?.reject(errorFrom(reply.error));
  }

  #fail(message: string): void {
    this.#failure ??= new UnavailableError(message);
    for (const { reject } of this.#pending.all()) reject(this.#failure);
  }
}
