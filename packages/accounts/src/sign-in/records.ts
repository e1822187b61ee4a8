import { createHmac } from 'node:crypto';
import { derivedId } from '@sojourn/runtime/tokens';
import type { Vault } from '@sojourn/runtime/vault';
import type { AnyTable } from '@sojourn/store';
import type { SealedRecord } from './tables.ts';

/** A record as the authentication library sees it, but with times in milliseconds. */
export type AuthRecord = { id: string } & Record<string, unknown>;

/** It starts with the owner, as the library asks for records by id alone. `unique` tells one owner's records apart. */
export function recordId(owner: string, unique: string): string {
  return `${owner}_${derivedId(unique)}`;
}

export function ownerOfRecord(id: string): string {
  return id.slice(0, id.indexOf('_'));
}

/** Keyed, because a provider's name for a person could be guessed. */
export function lookUpHash(vault: Vault, value: unknown): string {
  return createHmac('sha256', vault.keyFor('sign-in look-ups')).update(String(value)).digest('base64url');
}

export function sealRecord<T extends SealedRecord>(vault: Vault, table: AnyTable, record: AuthRecord): T {
  const { userId: _, ...fields } = record;
  const row: Record<string, unknown> = {};
  const secrets: Record<string, unknown> = {};
  for (const [field, value] of Object.entries(fields)) {
    (field in table.columns ? row : secrets)[field] = value;
    if (`${field}Hash` in table.columns) row[`${field}Hash`] = lookUpHash(vault, value);
  }
  return { ...row, sealed: vault.seal(secrets, `${table.name} ${record.id}`) } as T;
}

export function openRecord(vault: Vault, table: AnyTable, { sealed, ...row }: SealedRecord): AuthRecord {
  const columns = Object.fromEntries(Object.entries(row).filter(([name]) => !name.endsWith('Hash')));
  return {
    ...columns,
    ...vault.open<object>(sealed, `${table.name} ${row.id}`),
    id: row.id,
    userId: ownerOfRecord(row.id),
  };
}
