import { MINUTE } from '@sojourn/core/time';
import { ConflictError, InputError, NotFoundError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store/store';
import { SYSTEM } from '@sojourn/store/table';
import { z } from 'zod';
import { emails, ONLY, type User, users } from './tables.ts';

const DEFAULT_HISTORY_DAYS = 14;
const EMAIL = z.email({ pattern: z.regexes.html5Email }).max(254);

export function normaliseEmail(text: string): string {
  const email = text.trim().toLowerCase();
  if (!EMAIL.safeParse(email).success) throw new InputError(`"${text}" is not an e-mail address.`, { field: 'email' });
  return email;
}

export function getUser(store: Store, userId: string): Promise<User | undefined> {
  return store.get(users, userId, ONLY);
}

export async function findUserByEmail(store: Store, email: string): Promise<User | undefined> {
  const claim = await store.get(emails, SYSTEM, email.trim().toLowerCase());
  return claim && getUser(store, claim.userId);
}

/** For commands, which take either. */
export async function requireUser(store: Store, idOrEmail: string): Promise<User> {
  const user = await (idOrEmail.includes('@') ? findUserByEmail(store, idOrEmail) : getUser(store, idOrEmail));
  if (!user) throw new NotFoundError(`user: ${idOrEmail}`);
  return user;
}

async function claimEmail(store: Store, email: string, userId: string): Promise<boolean> {
  const claim = { userId, claimedAt: Date.now() };
  if (await store.insert(emails, SYSTEM, email, claim)) return true;
  // A crash can leave a claim with no user behind it. A fresh one may belong to a user who is still being written.
  const held = await store.row(emails, SYSTEM, email);
  if (!held || held.value.claimedAt > claim.claimedAt - MINUTE || (await getUser(store, held.value.userId)))
    return false;
  return (await store.replace(emails, held, claim)) !== undefined;
}

export async function createUser(
  store: Store,
  details: Pick<User, 'email'> & Partial<Pick<User, 'name' | 'role'>>,
): Promise<User> {
  const email = normaliseEmail(details.email);
  const user: User = {
    id: newId(),
    email,
    name: details.name ?? email.slice(0, email.indexOf('@')),
    role: details.role ?? 'user',
    createdAt: Date.now(),
    historyDays: DEFAULT_HISTORY_DAYS,
    pauses: [],
  };
  if (!(await claimEmail(store, email, user.id))) {
    throw new ConflictError(`There is already a user with the address ${email}.`, { field: 'email' });
  }
  await store.insert(users, user.id, ONLY, user);
  return user;
}

export async function changeUser(store: Store, userId: string, change: (user: User) => User): Promise<User> {
  const user = await store.update(users, userId, ONLY, (current) => current && change(current));
  if (!user) throw new NotFoundError('user');
  return user;
}
