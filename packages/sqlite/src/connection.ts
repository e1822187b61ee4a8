import type * as Driver from '@photostructure/sqlite';

export type Value = string | number | null;

export interface Statement {
  sql: string;
  params?: Value[];
  /** Undoes its transaction unless it finds or changes a row. */
  required?: boolean;
}

export interface Request {
  id: number;
  write: boolean;
  /** Each list of statements succeeds or fails on its own. */
  transactions: Statement[][];
}

/** Each statement's rows, the position of a required one that met no row, or SQLite's own message. */
export type Result = { rows: Value[][][] } | { unmet: number } | { error: string };

/** An `error` here is a failure of the whole commit. */
export type Reply = { id: number; results: Result[] } | { id: number; error: string };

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
  const prepared = new Map<string, { statement: Driver.StatementSyncInstance; givesRows: boolean }>();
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

  /** Undefined where a required statement met no row. */
  function run({ sql, params = [], required }: Statement): Value[][] | undefined {
    let found = prepared.get(sql);
    if (!found) {
      const statement = db.prepare(sql);
      found = { statement, givesRows: statement.columns().length > 0 };
      prepared.set(sql, found);
    }
    if (!found.givesRows) return found.statement.run(...params).changes > 0 || !required ? [] : undefined;
    const rows = found.statement.all(...params);
    return rows.length > 0 || !required ? rows : undefined;
  }

  function runAll(statements: Statement[]): Result {
    const rows: Value[][][] = [];
    for (const statement of statements) {
      const found = run(statement);
      if (!found) return { unmet: rows.length };
      rows.push(found);
    }
    return { rows };
  }

  function runInSavepoint(statements: Statement[]): Result {
    run({ sql: 'SAVEPOINT one' });
    let result: Result;
    try {
      result = runAll(statements);
    } catch (error) {
      // A full disk can end the whole transaction.
      if (!db.isTransaction) throw error;
      result = { error: (error as Error).message };
    }
    if (!('rows' in result)) run({ sql: 'ROLLBACK TO one' });
    run({ sql: 'RELEASE one' });
    return result;
  }

  function answer(requests: Request[], write: boolean): Reply[] {
    try {
      if (write) db.exec('BEGIN IMMEDIATE');
      const runEach = write ? runInSavepoint : runAll;
      const replies = requests.map(({ id, transactions }) => ({ id, results: transactions.map(runEach) }));
      if (write) db.exec('COMMIT');
      return replies;
    } catch (error) {
      if (write && db.isTransaction) db.exec('ROLLBACK');
      return requests.map(({ id }) => ({ id, error: (error as Error).message }));
    }
  }

  return answer;
}
