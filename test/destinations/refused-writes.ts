import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { withDatabase } from '../../infra/test-servers/mongod.ts';

function runSql(dataDir, statements) {
  const database = new DatabaseSync(join(dataDir, 'store.db'));
  try {
    database.exec(`PRAGMA busy_timeout = 30000; ${statements.join(';')}`);
  } finally {
    database.close();
  }
}

/**
 * Has the database itself fail every commit that would save one of `owner`'s rows in `table` with `field` set: by
 * triggers in SQLite, and by a validator in MongoDB. Gives the function that ends the fault.
 */
export async function refuseWrites(env, { name }, owner, field = 'id') {
  if (env.SOJOURN_MONGODB_URL) {
    const validate = (validator) =>
      withDatabase(env.SOJOURN_MONGODB_URL, (database) => database.command({ collMod: name, validator }));
    await validate({ $nor: [{ owner, [field]: { $exists: true } }] });
    return () => validate({});
  }
  const forEachWrite = (sql) => runSql(env.SOJOURN_DATA_DIR, ['INSERT', 'UPDATE'].map(sql));
  forEachWrite(
    (write) => `CREATE TRIGGER refuse_${write} BEFORE ${write} ON ${name}
      WHEN NEW.owner = '${owner}' AND NEW.${field} IS NOT NULL BEGIN SELECT RAISE(ABORT, 'refused'); END`,
  );
  return async () => forEachWrite((write) => `DROP TRIGGER IF EXISTS refuse_${write}`);
}
