import { type AuthRecord, identityKey, OIDC, openRecord, sealRecord } from '@sojourn/accounts/sign-in/records';
import {
  identities,
  pendingSignIns,
  type SealedRecord,
  sessions,
  signInMethods,
  twoFactors,
} from '@sojourn/accounts/sign-in/tables';
import type { Platform } from '@sojourn/platform/platform';
import { ConflictError } from '@sojourn/runtime/errors';
import { derivedId } from '@sojourn/runtime/tokens';
import { SYSTEM, type Table } from '@sojourn/store/table';
import type { CleanedWhere } from 'better-auth/adapters';

/**
 * The store finds rows by owner and id only. So a record's id is `OWNER_HASH`, where the hash is of the field that
 * makes it unique, and a session's token starts with its owner too.
 */
const MODELS: Record<string, { table: Table<SealedRecord>; unique: string }> = {
  session: { table: sessions, unique: 'token' },
  account: { table: signInMethods, unique: 'providerId' },
  twoFactor: { table: twoFactors, unique: 'userId' },
  verification: { table: pendingSignIns, unique: 'identifier' },
};

function modelOf(name: string): (typeof MODELS)[string] {
  const model = MODELS[name];
  if (!model) throw new Error(`There is no table for the model ${name}.`);
  return model;
}

function ownerOf(idOrToken: string): string {
  return idOrToken.slice(0, Math.max(0, idOrToken.indexOf('_')));
}

function idOf(owner: string, unique: unknown): string {
  return `${owner}_${derivedId(String(unique))}`;
}

export function wanted(where: CleanedWhere[], field: string): string | undefined {
  const value = where.find((clause) => clause.field === field && clause.operator === 'eq')?.value;
  return typeof value === 'string' ? value : undefined;
}

function meets(record: AuthRecord, { field, operator, value, connector }: CleanedWhere): boolean {
  const held = (record[field] ?? null) as typeof value;
  if (connector === 'AND') {
    if (operator === 'eq') return held === value;
    if (operator === 'ne') return held !== value;
    if (held === null || value === null) return false;
    if (operator === 'lt') return held < value;
    if (operator === 'lte') return held <= value;
    if (operator === 'gt') return held > value;
    if (operator === 'gte') return held >= value;
  }
  throw new Error(`The store cannot search with ${connector} ${operator}.`);
}

async function candidates(
  { store }: Platform,
  model: string,
  where: CleanedWhere[],
): Promise<[string, SealedRecord[]]> {
  const [token, identifier, accountId] = ['token', 'identifier', 'accountId'].map((field) => wanted(where, field));
  const { table } = modelOf(model);
  let id = wanted(where, 'id');
  if (token !== undefined) id = idOf(ownerOf(token), token);
  if (identifier !== undefined) id = idOf(SYSTEM, identifier);
  if (id !== undefined) {
    const row = await store.get(table, ownerOf(id), id);
    return [ownerOf(id), row ? [row] : []];
  }
  let owner = wanted(where, 'userId');
  if (owner === undefined) {
    if (accountId === undefined) throw new Error(`The store cannot find a ${model} by ${where[0]?.field}.`);
    owner = (await store.get(identities, SYSTEM, identityKey(accountId)))?.userId;
  }
  return owner ? [owner, await store.all(table, owner)] : [SYSTEM, []];
}

export async function findRecords(platform: Platform, model: string, where: CleanedWhere[]): Promise<AuthRecord[]> {
  const [owner, rows] = await candidates(platform, model, where);
  const records = rows.map((row) => openRecord<AuthRecord>(platform.vault, modelOf(model).table, owner, row));
  return records.filter((record) => where.every((clause) => meets(record, clause)));
}

export async function createRecord(
  { store, vault }: Platform,
  model: string,
  data: Record<string, unknown>,
): Promise<AuthRecord> {
  const { table, unique } = modelOf(model);
  const owner = typeof data.userId === 'string' ? data.userId : SYSTEM;
  const fields = model === 'session' ? { ...data, token: `${owner}_${data.token}` } : data;
  const record = { ...fields, id: idOf(owner, fields[unique]) };
  if (!(await store.insert(table, owner, record.id, sealRecord(vault, table, owner, record)))) {
    throw new ConflictError('That has just been done by another request.');
  }
  if (data.providerId === OIDC)
    await store.put(identities, SYSTEM, identityKey(String(data.accountId)), { userId: owner });
  return record;
}

/**
 * Changes each matching record, or removes it where `change` gives null, provided that it still matches as it is
 * written. Gives the changed records as they are now, and the removed ones as they were.
 */
export async function changeRecords(
  platform: Platform,
  model: string,
  where: CleanedWhere[],
  change: (record: AuthRecord) => AuthRecord | null,
): Promise<AuthRecord[]> {
  const { store, vault } = platform;
  const { table } = modelOf(model);
  const changeOne = async ({ id }: AuthRecord): Promise<AuthRecord[]> => {
    const owner = ownerOf(id);
    let result: AuthRecord[] = [];
    await store.update(table, owner, id, (row) => {
      result = [];
      const record = row && openRecord<AuthRecord>(vault, table, owner, row);
      if (!record || !where.every((clause) => meets(record, clause))) return undefined;
      const changed = change(record);
      result = [changed ?? record];
      return changed && sealRecord(vault, table, owner, changed);
    });
    return result;
  };
  return (await Promise.all((await findRecords(platform, model, where)).map(changeOne))).flat();
}
