import { InputError } from '@sojourn/runtime/errors';
import { derivedId } from '@sojourn/runtime/tokens';
import { indexesOf } from './indexes.ts';
import type { Store } from './store.ts';
import { type AnyTable, SYSTEM, type Table } from './table.ts';

/** Brings the data from one format to the next. It must be safe to run twice, and in two processes at once. */
export type Migration = (store: Store) => Promise<void>;

export interface Schema {
  tables: AnyTable[];
  /** The first leads from format 1 to format 2, and so on. */
  migrations: Migration[];
}

interface Format {
  version: number;
  /** Stands for the tables and indexes last prepared, so that a normal start skips that work. */
  layout?: string;
}

const formats: Table<Format> = { name: 'format' };

export function formatVersion({ migrations }: Schema): number {
  return migrations.length + 1;
}

function refuseNewerFormat(schema: Schema, found: number): void {
  if (found <= formatVersion(schema)) return;
  throw new InputError(
    `This data has format ${found}, and this Sojourn reads formats up to ${formatVersion(schema)}. Upgrade Sojourn.`,
  );
}

export async function storedFormatVersion(store: Store): Promise<number | undefined> {
  return (await store.get(formats, SYSTEM, 'format'))?.version;
}

/** Creates or migrates the data. Data from a later release is refused before anything in it is changed. */
export async function bringUpToDate(store: Store, schema: Schema): Promise<void> {
  await store.prepare([formats]);
  const stored = await store.update(formats, SYSTEM, 'format', (format) =>
    format ? undefined : { version: formatVersion(schema) },
  );
  const found = stored?.version ?? formatVersion(schema);
  refuseNewerFormat(schema, found);
  const layout = derivedId(JSON.stringify(schema.tables.map((table) => [table.name, indexesOf(table, 'id')])));
  const record = (version: number): Promise<unknown> =>
    store.update(formats, SYSTEM, 'format', (now) => ({ layout, version: Math.max(version, now?.version ?? 0) }));
  if (stored?.layout !== layout) {
    await store.prepare(schema.tables);
    await record(found);
  }
  for (const [done, migrate] of schema.migrations.slice(found - 1).entries()) {
    await migrate(store);
    await record(found + done + 1);
  }
}
