import type { StoreAndClock } from '@sojourn/platform';
import { hashSecret, newId, newSecret, secretMatches } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store';
import { type Account, type ApiToken, apiTokens } from './tables.ts';
import { getAccount } from './users.ts';

/** A token names its own row, so finding it needs no index across users. */
const TOKEN = /^sj_([0-9a-f]{20})_([0-9a-f]{20})_([\w-]+)$/;

/** The token itself is given only here: what is stored is its hash. */
export async function createApiToken(
  { store, clock }: StoreAndClock,
  userId: string,
  name: string,
): Promise<ApiToken & { token: string }> {
  const secret = newSecret();
  const stored: ApiToken = { id: newId(), name, secretHash: hashSecret(secret), createdAt: clock.now() };
  await store.insert(apiTokens, userId, stored.id, stored);
  return { ...stored, token: `sj_${userId}_${stored.id}_${secret}` };
}

export async function userOfApiToken(store: Store, token: string): Promise<Account | undefined> {
  const [, userId, tokenId, secret] = TOKEN.exec(token) ?? [];
  if (!userId || !tokenId || !secret) return undefined;
  const [stored, user] = await Promise.all([store.get(apiTokens, userId, tokenId), getAccount(store, userId)]);
  return stored && secretMatches(secret, stored.secretHash) ? user : undefined;
}
