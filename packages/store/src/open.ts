import { join } from 'node:path';
import type { Backend } from '@sojourn/runtime/config';
import { InputError } from '@sojourn/runtime/errors';
import { Database } from './database.ts';
import { prepareTables, STORE_FORMAT, storedFormat } from './format.ts';
import type { StoreAdapter } from './port.ts';
import type { AnyTable } from './table.ts';

async function connect(backend: Backend): Promise<StoreAdapter> {
  if (backend.kind === 'scaled') return (await import('./mongo/adapter.ts')).MongoAdapter.connect(backend.mongodbUrl);
  return new (await import('./sqlite/adapter.ts')).SqliteAdapter(
    join(backend.dataDir, 'store.db'),
    backend.cacheMegabytes,
  );
}

/** The data has an older format, and the caller gave no way to migrate it. */
export class OldFormatError extends InputError {}

/** Opens a database, and creates what is missing of its tables. Older data is first handed to `migrate`. */
export async function openDatabase(
  backend: Backend,
  tables: AnyTable[],
  migrate?: (database: Database) => Promise<void>,
): Promise<Database> {
  const database = new Database(await connect(backend), tables);
  try {
    const found = (await storedFormat(database)) ?? STORE_FORMAT;
    if (found < STORE_FORMAT) {
      if (!migrate) throw new OldFormatError(`This data has format ${found}, and must be migrated first.`);
      await migrate(database);
    }
    await prepareTables(database);
  } catch (error) {
    await database.close();
    throw error;
  }
  return database;
}
