import { InputError } from '@sojourn/runtime/errors';
import { derivedId } from '@sojourn/runtime/tokens';
import { columnsOf } from './columns.ts';
import type { Database } from './database.ts';
import type { Store } from './store.ts';
import { SYSTEM, type Table } from './table.ts';

export const STORE_FORMAT = 2;

interface Format {
  version: number;
  /** Stands for the tables and indexes last prepared, so that a normal start skips that work. */
  layout?: string;
}

/** Every release reads this row, to refuse newer data. So its shape, JSON text in `body`, never changes. */
const formats: Table<{ body: string }> = { name: 'format', columns: { body: 'text' } };

async function readFormat(store: Store): Promise<Format | undefined> {
  const row = await store.get(formats, SYSTEM, 'format');
  return row && JSON.parse(row.body);
}

/** Undefined for an empty database. Data from a later release is refused before anything in it is changed. */
export async function storedFormat(database: Database): Promise<number | undefined> {
  await database.prepare([formats]);
  const found = (await readFormat(database))?.version;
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
  await database.put(formats, SYSTEM, 'format', { body: JSON.stringify({ version: STORE_FORMAT, layout }) });
}
