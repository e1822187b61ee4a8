import type { AnyClientBulkWriteModel, Document } from 'mongodb';
import { columnsOf, storable, valueFrom } from '../columns.ts';
import type { StoredRow, Write } from '../port.ts';
import { type AnyTable, type Key, keyText } from '../table.ts';

export interface StoredDocument extends Document {
  _id: string;
  owner: string;
  version: number;
}

/** It starts with the owner, so that a user's documents lie together. */
export function documentId(key: Key): string {
  return storable(keyText(key));
}

/** Empty fields are left out, which keeps them out of partial indexes too. */
function documentOf(table: AnyTable, { owner, id }: Key, version: number, value: unknown): Document {
  const document: Document = { owner: storable(owner), id: storable(id), version };
  for (const { name, pick } of columnsOf(table)) {
    const field = pick(value as Record<string, unknown>) ?? null;
    if (field !== null) document[name] = storable(field);
  }
  return document;
}

export function storedRow(table: AnyTable, document: StoredDocument): StoredRow {
  const { _id, owner, version } = document;
  const id = _id.slice(_id.indexOf('/') + 1);
  return { owner, id, version, decode: () => valueFrom(table, id, ({ name }) => document[name]) };
}

/** A write that expects `absent` is met if it matches no document. One that expects a version must match one. */
export function writeModel(database: string, write: Write): AnyClientBulkWriteModel<Document> {
  const { table, expect } = write;
  const namespace = `${database}.${table.name}`;
  const filter: Document = { _id: documentId(write), ...(typeof expect === 'number' && { version: expect }) };
  if (write.action === 'save') {
    const document = documentOf(table, write, write.version, write.value);
    if (expect !== 'absent')
      return { namespace, name: 'replaceOne', filter, replacement: document, upsert: expect === 'any' };
    return { namespace, name: 'updateOne', filter, update: { $setOnInsert: document }, upsert: true };
  }
  if (write.action === 'remove' && expect !== 'absent') return { namespace, name: 'deleteOne', filter };
  // Only a real change takes a document's lock. Adding 0 changes nothing, and so only shows whether it matches.
  return {
    namespace,
    name: 'updateOne',
    filter,
    update: { $inc: write.action === 'lock' ? { locks: 1 } : { version: 0 } },
  };
}
