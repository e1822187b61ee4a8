import type * as Threads from 'node:worker_threads';
import type Driver from 'libsql';

export type Value = string | number | null;

export interface Statement {
  sql: string;
  params?: Value[];
}

export interface Request {
  id: number;
  write: boolean;
  statements: Statement[];
}

export type Reply = { id: number; rows: Value[][][] } | { id: number; error: string; code: string };

export interface ThreadData {
  driverPath: string;
  path: string;
  pragmas: string[];
}

/**
 * The body of a database's worker thread. It is started from its own source text, which works alike in tests and in
 * the bundle, so it can use nothing from outside itself.
 */
export function serveDatabase(load: NodeJS.Require): void {
  const { parentPort, workerData, receiveMessageOnPort }: typeof Threads = load('node:worker_threads');
  const { driverPath, path, pragmas }: ThreadData = workerData;
  const port = parentPort as Threads.MessagePort;
  const Database: typeof Driver = load(driverPath);
  const db = new Database(path);
  const prepared = new Map<string, { statement: Driver.Statement; hasRows: boolean }>();

  // Processes that start together race to switch a new file to WAL, and the busy timeout does not cover that.
  for (let attempt = 1; ; attempt++) {
    try {
      for (const pragma of pragmas) db.exec(`PRAGMA ${pragma}`);
      break;
    } catch (error) {
      if (attempt === 200 || !String((error as { code?: string }).code).startsWith('SQLITE_BUSY')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 25);
    }
  }

  function run({ sql, params = [] }: Statement): Value[][] {
    let entry = prepared.get(sql);
    if (!entry) {
      const statement = db.prepare(sql);
      const hasRows = statement.columns().length > 0;
      entry = { statement: hasRows ? statement.raw() : statement, hasRows };
      prepared.set(sql, entry);
    }
    try {
      if (entry.hasRows) return entry.statement.all(params) as Value[][];
      entry.statement.run(params);
      return [];
    } catch (error) {
      prepared.delete(sql);
      throw error;
    }
  }

  function answer(requests: Request[], write: boolean): Reply[] {
    try {
      if (write) run({ sql: 'BEGIN IMMEDIATE' });
      const replies = requests.map(({ id, statements }) => ({ id, rows: statements.map(run) }));
      if (write) run({ sql: 'COMMIT' });
      return replies;
    } catch (error) {
      if (db.inTransaction) db.exec('ROLLBACK');
      const { message, code = '' } = error as Error & { code?: string };
      // One bad request must not fail those that happened to share its commit.
      if (requests.length > 1 && !code.startsWith('SQLITE_BUSY'))
        return requests.flatMap((one) => answer([one], write));
      return requests.map(({ id }) => ({ id, error: message, code }));
    }
  }

  port.on('message', (first: Request) => {
    const writes: Request[] = [];
    for (let request: Request | undefined = first; request; request = receiveMessageOnPort(port)?.message) {
      if (request.write) writes.push(request);
      else port.postMessage(answer([request], false));
      if (writes.length === 256) break;
    }
    if (writes.length > 0) port.postMessage(answer(writes, true));
  });
}
