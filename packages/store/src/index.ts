export { distinctTags, searchText } from '@sojourn/core/text';
export type { Coverage, CoverageQuery, Period } from './aggregates.ts';
export { Database } from './database.ts';
export { formats, markMigrating, prepareTables, readFormatVersion, STORE_FORMAT } from './format.ts';
export { OldFormatError, openDatabase } from './open.ts';
export { type DueQuery, EVERYONE, type Query, type Scope, type Where } from './query.ts';
export { cursorAfter, Reader } from './reader.ts';
export { tableSql } from './sqlite/schema.ts';
export { type Change, owners, Store } from './store.ts';
export {
  type AnyTable,
  DUE_INDEX,
  EXPIRY_INDEX,
  expires,
  type Field,
  type Key,
  keyText,
  type Row,
  type Span,
  SYSTEM,
  sortableTime,
  type Table,
} from './table.ts';
export { tagKeys } from './text.ts';
export { Transaction } from './transaction.ts';
