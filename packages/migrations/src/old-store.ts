import { join } from 'node:path';
import type { Backend } from '@sojourn/runtime/config';
import type { Key } from '@sojourn/store';

export interface OldRecord extends Key {
  /** JSON. */
  body: string;
}

/**
 * A database's format 1 tables. Each method is safe to repeat after a crash, and harms no converted data if a process
 * that has lost its lease calls it late.
 */
export interface OldStore {
  /** Makes room for the new tables. */
  setAside(): Promise<void>;
  /** About how many rows are left to convert. */
  count(table: string): Promise<number>;
  /** Works both before and after `setAside`, and may leave out rows that have been converted. */
  pages(table: string): AsyncIterable<OldRecord[]>;
  /** Converts in the database what is too large to pass through `pages`, once users are loaded. Yields row counts. */
  convertInPlace?(): AsyncIterable<number>;
  /** Removes all that these tables hold of format 1. */
  drop(tables: string[]): Promise<void>;
  close(): Promise<void>;
}

export async function openOldStore(backend: Backend, newTables: string[]): Promise<OldStore> {
  if (backend.kind === 'scaled') return (await import('./old-mongo.ts')).openOldMongo(backend.mongodbUrl, newTables);
  return (await import('./old-sqlite.ts')).openOldSqlite(join(backend.dataDir, 'store.db'));
}
