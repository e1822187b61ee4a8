import { InputError } from '@sojourn/runtime/errors';
import { derivedId } from '@sojourn/runtime/tokens';
import { columnsOf } from './columns.ts';
import type { Database } from './database.ts';
import type { Store } from './store.ts';
import { SYSTEM, type Table } from './table.ts';

export const STORE_FORMAT = 2;

interface Format {
  version: number;
  /** A hash of the tables and indexes last created, so that a normal start can skip creating them. */
  layout?: string;
  /** Set while a migration from this format is under way. The release that wrote that format sees only `version`. */
  migratingFrom?: number;
}

/** Every release reads this row, to refuse newer data. So its shape, JSON text in `body`, never changes. */
export const formats: Table<{ body: string }> = { name: 'format', columns: { body: 'text' } };

async function readFormat(store: Store): Promise<Format | undefined> {
  const row = await store.get(formats, SYSTEM, 'format');
  return row && JSON.parse(row.body);
}

function writeFormat(store: Store, format: Format): Promise<void> {
  return store.put(formats, SYSTEM, 'format', { body: JSON.stringify(format) });
}

/** The format that the data is in, or is being migrated from. */
export async function readFormatVersion(store: Store): Promise<number | undefined> {
  const format = await readFormat(store);
  return format && format.version <= STORE_FORMAT ? (format.migratingFrom ?? format.version) : format?.version;
}

/** Makes older releases refuse the data. `prepareTables` marks the migration as finished. */
export function markMigrating(store: Store, migratingFrom: number): Promise<void> {
  return writeFormat(store, { version: STORE_FORMAT, migratingFrom });
}

/** Undefined for an empty database. Data from a later release is refused before anything in it is changed. */
export async function storedFormat(database: Database): Promise<number | undefined> {
  await database.prepare([formats]);
  const found = await readFormatVersion(database);
  if (found === undefined || found <= STORE_FORMAT) return found;
  throw new InputError(
    `This data has format ${found}, and this Sojourn reads formats up to ${STORE_FORMAT}. Upgrade Sojourn.`,
  );
}

/** Creates the tables, columns and indexes that are missing, and marks the data as having this release's format. */
export async function prepareTables(database: Database): Promise<void> {
  const layout = derivedId(
    JSON.stringify(database.tables.map((table) => [table.name, columnsOf(table), table.indexes])),
  );
  if ((await readFormat(database))?.layout === layout) return;
  await database.prepare();
  await writeFormat(database, { version: STORE_FORMAT, layout });
}
