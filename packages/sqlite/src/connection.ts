import type * as Driver from '@photostructure/sqlite';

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

/** `error` is SQLite's own message, as the driver gives no code for a statement that returns rows. */
export type Reply = { id: number; rows: Value[][][] } | { id: number; error: string };

export interface ConnectionSettings {
  driverPath: string;
  path: string;
  pragmas: string[];
}

/** Never throws. Writes share one commit. */
export type Answer = (requests: Request[], write: boolean) => Reply[];

/** A thread runs this from its source text, so it can use nothing from outside itself. */
export function connect(load: NodeJS.Require, { driverPath, path, pragmas }: ConnectionSettings): Answer {
  const { DatabaseSync }: typeof Driver = load(driverPath);
  const db = new DatabaseSync(path, { returnArrays: true });
  const prepared = new Map<string, Driver.StatementSyncInstance>();
  const isLocked = (error: unknown): boolean => (error as Error).message === 'database is locked';

  // Processes that start together race to switch a new file to WAL, and the busy timeout does not cover that.
  for (let attempt = 1; ; attempt++) {
    try {
      for (const pragma of pragmas) db.exec(`PRAGMA ${pragma}`);
      break;
    } catch (error) {
      if (attempt === 200 || !isLocked(error)) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 25);
    }
  }

  function run({ sql, params = [] }: Statement): Value[][] {
    const statement = prepared.get(sql) ?? db.prepare(sql);
    prepared.set(sql, statement);
    return statement.all(...params);
  }

  function answer(requests: Request[], write: boolean): Reply[] {
    try {
      if (write) db.exec('BEGIN IMMEDIATE');
      const replies = requests.map(({ id, statements }) => ({ id, rows: statements.map(run) }));
      if (write) db.exec('COMMIT');
      return replies;
    } catch (error) {
      if (db.isTransaction) db.exec('ROLLBACK');
      // One bad request must not fail those that happened to share its commit.
      if (requests.length > 1 && !isLocked(error)) return requests.flatMap((one) => answer([one], write));
      return requests.map(({ id }) => ({ id, error: (error as Error).message }));
    }
  }

  return answer;
}
