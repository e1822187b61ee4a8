import type { Platform } from '@sojourn/platform/platform';
import { derivedId } from '@sojourn/runtime/tokens';
import type { Vault } from '@sojourn/runtime/vault';
import type { Table } from '@sojourn/store/table';
import { type SealedRecord, sessions, signInMethods, twoFactors } from './tables.ts';

/** The library's `providerId` for a password. */
export const PASSWORD = 'credential';
export const OIDC = 'oidc';

/** The library's records hold times as ISO 8601. */
export type AuthRecord = { id: string } & Record<string, unknown>;

export interface Session {
  id: string;
  createdAt: string;
  updatedAt: string;
  expiresAt: string;
  ipAddress?: string;
  userAgent?: string;
}

interface SignInMethod {
  id: string;
  providerId: string;
  accountId: string;
}

type Keeper = Pick<Platform, 'store' | 'vault'>;

export function sealRecord(vault: Vault, table: Table<SealedRecord>, owner: string, record: AuthRecord): SealedRecord {
  const expiresAt = typeof record.expiresAt === 'string' ? Date.parse(record.expiresAt) : null;
  return { sealed: vault.seal(record, `${table.name} ${owner}`), expiresAt };
}

export function openRecord<T>(vault: Vault, table: Table<SealedRecord>, owner: string, { sealed }: SealedRecord): T {
  return vault.open(sealed, `${table.name} ${owner}`);
}

async function recordsOf<T>({ store, vault }: Keeper, table: Table<SealedRecord>, userId: string): Promise<T[]> {
  const live = (await store.all(table, userId)).filter(({ expiresAt }) => expiresAt === null || expiresAt > Date.now());
  return live.map((row) => openRecord(vault, table, userId, row));
}

export function sessionsOf(platform: Keeper, userId: string): Promise<Session[]> {
  return recordsOf(platform, sessions, userId);
}

export function signInMethodsOf(platform: Keeper, userId: string): Promise<SignInMethod[]> {
  return recordsOf(platform, signInMethods, userId);
}

/** Codes count only once the user has shown that their app makes them. */
async function hasTwoFactor(platform: Keeper, userId: string): Promise<boolean> {
  return (await recordsOf<{ verified: boolean }>(platform, twoFactors, userId)).some(({ verified }) => verified);
}

export async function signInSummary(
  platform: Keeper,
  userId: string,
): Promise<{ password: boolean; oidc: boolean; twoFactor: boolean }> {
  const [methods, twoFactor] = await Promise.all([signInMethodsOf(platform, userId), hasTwoFactor(platform, userId)]);
  const has = (provider: string): boolean => methods.some(({ providerId }) => providerId === provider);
  return { password: has(PASSWORD), oidc: has(OIDC), twoFactor };
}

/** The id of a row in `identities`. */
export function identityKey(accountId: string): string {
  return derivedId(OIDC, accountId);
}
