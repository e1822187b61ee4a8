import type { Platform } from '@sojourn/platform';
import { ConflictError, NotFoundError } from '@sojourn/runtime/errors';
import type { Store } from '@sojourn/store';
import { recordId, sealRecord } from './records.ts';
import { signInMethods, twoFactors } from './tables.ts';

/** The authentication library's `providerId` for a password. */
const PASSWORD = 'credential';
export const OIDC = 'oidc';

export async function signInSummary(
  store: Store,
  userId: string,
): Promise<{ password: boolean; oidc: boolean; twoFactor: boolean }> {
  const [methods, codes] = await Promise.all([store.all(signInMethods, userId), store.all(twoFactors, userId)]);
  const has = (provider: string): boolean => methods.some(({ providerId }) => providerId === provider);
  return { password: has(PASSWORD), oidc: has(OIDC), twoFactor: codes.some(({ verified }) => verified) };
}

export async function savePasswordHash(
  { store, vault, clock }: Pick<Platform, 'store' | 'vault' | 'clock'>,
  userId: string,
  password: string,
): Promise<void> {
  const [id, now] = [recordId(userId, PASSWORD), clock.now()];
  const record = { id, providerId: PASSWORD, accountId: userId, password, createdAt: now, updatedAt: now };
  await store.put(signInMethods, userId, id, sealRecord(vault, signInMethods, record));
}

export async function unlinkIdentity(store: Store, userId: string): Promise<void> {
  const { password, oidc } = await signInSummary(store, userId);
  if (!oidc) throw new NotFoundError('linked identity');
  if (!password) throw new ConflictError('Set a password first, or you could not sign in again.');
  await store.remove(signInMethods, userId, recordId(userId, OIDC));
}
