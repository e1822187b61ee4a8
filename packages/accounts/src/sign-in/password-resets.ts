import { DAY, HOUR } from '@sojourn/core/time';
import type { Platform, StoreAndClock } from '@sojourn/platform';
import { InputError } from '@sojourn/runtime/errors';
import { hashSecret, newSecret } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store';
import type { Account } from '../users/tables.ts';
import { getAccount } from '../users/users.ts';
import { passwordResets } from './tables.ts';

/** An operator's link has to be passed on by hand, so it lasts longer. */
const LIFETIMES_MS = { mail: HOUR, operator: DAY };

export async function createResetLink(
  { store, config, clock }: Pick<Platform, 'store' | 'config' | 'clock'>,
  userId: string,
  through: keyof typeof LIFETIMES_MS,
): Promise<{ link: string; expiresAt: number }> {
  const [secret, expiresAt] = [newSecret(), clock.now() + LIFETIMES_MS[through]];
  await store.insert(passwordResets, userId, hashSecret(secret), { expiresAt });
  return { link: `${config.publicUrl}/reset#${userId}.${secret}`, expiresAt };
}

export function voidResetLinks(store: Store, userId: string): Promise<void> {
  return store.removeWhere(passwordResets, userId);
}

/** Gives the user whose link it is, while it works. */
export async function requireResetLink({ store, clock }: StoreAndClock, token: string): Promise<Account> {
  const [, userId = '', secret = ''] = /^([0-9a-f]+)\.([\w-]+)$/.exec(token) ?? [];
  const reset = await store.get(passwordResets, userId, hashSecret(secret));
  const user = reset && reset.expiresAt > clock.now() && (await getAccount(store, userId));
  if (!user) throw new InputError('This link has been used, or has expired. Ask for a new one.', { field: 'token' });
  return user;
}

/** Gives the user whose link it is, once. Their other links go with it. */
export function spendResetLink({ store, clock }: StoreAndClock, token: string): Promise<Account> {
  return store.transaction(async (transaction) => {
    const user = await requireResetLink({ store: transaction, clock }, token);
    await voidResetLinks(transaction, user.id);
    return user;
  });
}
