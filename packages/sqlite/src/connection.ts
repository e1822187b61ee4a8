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

export interface ConnectionSettings {
  driverPath: string;
  path: string;
  pragmas: string[];
}

/** Never throws. Writes share one commit. */
export type Answer = (requests: Request[], write: boolean) => Reply[];

/** A thread runs this from its source text, so it can use nothing from outside itself. */
export function connect(load: NodeJS.Require, { driverPath, path, pragmas }: ConnectionSettings): Answer {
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
      // Not prepared: one that met a lock would keep its snapshot, and fail every later write, until it was collected.
      if (write) db.exec('BEGIN IMMEDIATE');
      const replies = requests.map(({ id, statements }) => ({ id, rows: statements.map(run) }));
      if (write) db.exec('COMMIT');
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

  return answer;
}
