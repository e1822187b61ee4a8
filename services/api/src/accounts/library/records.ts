import {
  type AuthRecord,
  lookUpHash,
  openRecord,
  ownerOfRecord,
  pendingSignIns,
  recordId,
  type SealedRecord,
  sealRecord,
  sessions,
  signInMethods,
  twoFactors,
} from '@sojourn/accounts';
import type { Platform } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';
import { EVERYONE, type Row, type Scope, SYSTEM, type Table, type Where } from '@sojourn/store';
import type { CleanedWhere } from 'better-auth/adapters';

type Context = Pick<Platform, 'store' | 'vault'>;

export interface RecordQuery {
  model: string;
  where?: CleanedWhere[];
  limit?: number;
}

/** `unique` is the field that tells one owner's records apart. */
const MODELS = {
  session: { table: sessions, unique: 'token' },
  account: { table: signInMethods, unique: 'providerId' },
  twoFactor: { table: twoFactors, unique: 'userId' },
  verification: { table: pendingSignIns, unique: 'identifier' },
} as Record<string, { table: Table<SealedRecord>; unique: string }>;

const OPERATORS = ['eq', 'ne', 'lt', 'lte', 'gt', 'gte'];

function modelOf(name: string): (typeof MODELS)[string] {
  const model = MODELS[name];
  if (!model) throw new Error(`There is no table for the model ${name}.`);
  return model;
}

/** Translates the library's where-clauses into one query of the store. */
function findRows(
  { store, vault }: Context,
  { model, where: clauses = [], limit }: RecordQuery,
): Promise<Row<SealedRecord>[]> {
  const { table } = modelOf(model);
  const where: Record<string, object> = {};
  let scope: Scope = EVERYONE;
  for (const { field, operator, connector, value = null } of clauses) {
    const isEquality = connector === 'AND' && operator === 'eq';
    if (isEquality && field === 'id') scope = ownerOfRecord(String(value));
    if (isEquality && field === 'userId') scope = String(value);
    else if (isEquality && `${field}Hash` in table.columns) where[`${field}Hash`] = { eq: lookUpHash(vault, value) };
    else if (connector === 'AND' && OPERATORS.includes(operator) && field in table.columns) {
      where[field] = { ...where[field], [operator]: value };
    } else throw new Error(`The store cannot find a ${model} by ${connector} ${field} ${operator}.`);
  }
  return store.list(table, scope, { where: where as Where, limit });
}

export async function findRecords(context: Context, query: RecordQuery): Promise<AuthRecord[]> {
  const { table } = modelOf(query.model);
  return (await findRows(context, query)).map(({ value }) => openRecord(context.vault, table, value));
}

export async function createRecord(
  { store, vault }: Context,
  model: string,
  data: Record<string, unknown>,
): Promise<AuthRecord> {
  const { table, unique } = modelOf(model);
  const owner = typeof data.userId === 'string' ? data.userId : SYSTEM;
  const record = { ...data, id: recordId(owner, String(data[unique])) };
  if (await store.insert(table, owner, record.id, sealRecord(vault, table, record))) return record;
  throw new ConflictError('That has just been done by another request.');
}

/**
 * Changes the matching records in one transaction, or removes those for which `change` gives null. Gives the changed
 * records as they are now, and the removed ones as they were.
 */
export function changeRecords(
  { store, vault }: Context,
  query: RecordQuery,
  change: (record: AuthRecord) => AuthRecord | null,
): Promise<AuthRecord[]> {
  const { table } = modelOf(query.model);
  return store.transaction(async (transaction) => {
    const results: AuthRecord[] = [];
    for (const row of await findRows({ store: transaction, vault }, query)) {
      // The commit fails, and the query runs again, if another request changes the row first.
      transaction.assume(table, row);
      const record = openRecord(vault, table, row.value);
      const changed = change(record);
      await transaction.write(table, { ...row, expect: 'any', value: changed && sealRecord(vault, table, changed) });
      results.push(changed ?? record);
    }
    return results;
  });
}
