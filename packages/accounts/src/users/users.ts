import type { StoreAndClock } from '@sojourn/platform';
import { ConflictError, InputError, NotFoundError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import { EVERYONE, type Reader, type Store } from '@sojourn/store';
import { z } from 'zod';
import { markUserChanged } from './changes.ts';
import { type Account, isAccount, type User, users } from './tables.ts';

export const DEFAULT_HISTORY_DAYS = 14;
const EMAIL = z.email({ pattern: z.regexes.html5Email }).max(254);

export function normaliseEmail(text: string): string {
  const email = text.trim().toLowerCase();
  if (!EMAIL.safeParse(email).success) throw new InputError(`"${text}" is not an e-mail address.`, { field: 'email' });
  return email;
}

export function getUser(store: Store, userId: string): Promise<User | undefined> {
  return store.get(users, userId, userId);
}

/** As `getUser`, but it never gives one of an application's people. */
export async function getAccount(store: Store, userId: string): Promise<Account | undefined> {
  const user = await getUser(store, userId);
  return user && isAccount(user) ? user : undefined;
}

export function countAccounts(store: Reader): Promise<number> {
  return store.count(users, EVERYONE, { email: { gt: '' } });
}

export async function findUserByEmail(store: Store, email: string): Promise<Account | undefined> {
  const found = await store.values(users, EVERYONE, {
    where: { email: email.trim().toLowerCase() },
    orderBy: 'email',
  });
  return found.find(isAccount);
}

export function requireUser(store: Store, userId: string): Promise<User> {
  return store.require(users, userId, userId, 'user');
}

/** For commands, which take either. */
export async function requireAccount(store: Store, idOrEmail: string): Promise<Account> {
  const user = await (idOrEmail.includes('@') ? findUserByEmail(store, idOrEmail) : getAccount(store, idOrEmail));
  if (!user) throw new NotFoundError(`user: ${idOrEmail}`);
  return user;
}

/** Call within a transaction: if the unique index then refuses the commit, the rerun gives this clearer error. */
async function refuseTakenEmail(store: Store, email: string, userId: string): Promise<void> {
  const holder = await findUserByEmail(store, email);
  if (!holder || holder.id === userId) return;
  throw new ConflictError(`There is already a user with the address ${email}.`, { field: 'email' });
}

export async function createUser(
  { store, clock }: StoreAndClock,
  details: Pick<Account, 'email'> & Partial<Pick<User, 'name' | 'role'>>,
): Promise<Account> {
  const email = normaliseEmail(details.email);
  const user: Account = {
    id: newId(),
    email,
    name: details.name ?? email.slice(0, email.indexOf('@')),
    role: details.role ?? 'user',
    createdAt: clock.now(),
    historyDays: DEFAULT_HISTORY_DAYS,
    pauses: [],
  };
  await store.transaction(async (transaction) => {
    await refuseTakenEmail(transaction, email, user.id);
    await transaction.addOwner(user.id, 'user');
    await transaction.put(users, user.id, user.id, user);
  });
  return user;
}

export function changeUser(store: Store, userId: string, change: (user: User) => User): Promise<User> {
  return store.transaction(async (transaction) => {
    const user = await transaction.update(users, userId, userId, (current) => current && change(current));
    if (!user) throw new NotFoundError('user');
    await markUserChanged(transaction, userId);
    return user;
  });
}

export async function changeAccount(
  store: Store,
  userId: string,
  change: (user: Account) => Account,
): Promise<Account> {
  const changed = await changeUser(store, userId, (user) => {
    if (!isAccount(user)) throw new NotFoundError('user');
    return change(user);
  });
  return changed as Account;
}

export async function changeEmail(store: Store, userId: string, text: string): Promise<User> {
  const email = normaliseEmail(text);
  return store.transaction(async (transaction) => {
    await refuseTakenEmail(transaction, email, userId);
    return changeUser(transaction, userId, (user) => ({ ...user, email }));
  });
}

/** The private hosts that an administrator allowed themselves end with that role. */
export function setRole(store: Store, userId: string, role: User['role']): Promise<Account> {
  return changeAccount(store, userId, (user) => ({
    ...user,
    role,
    privateHosts: role === 'admin' ? user.privateHosts : undefined,
  }));
}

export async function hasAdministrator(store: Store): Promise<boolean> {
  return (await store.count(users, EVERYONE, { role: 'admin' })) > 0;
}

/** A suspended administrator cannot sign in, and so does not count. */
export async function isLastAdministrator(store: Store, user: User): Promise<boolean> {
  if (user.role !== 'admin') return false;
  const administrators = await store.values(users, EVERYONE, { where: { role: 'admin' }, orderBy: 'role' });
  return administrators.every(({ id, suspended }) => id === user.id || suspended);
}

/** A page of the accounts with this id, or this text in their address. In order of address, from past the address `after`. */
export async function findUsers(
  store: Store,
  { search = '', after, limit }: { search?: string; after?: string; limit: number },
): Promise<{ items: Account[]; next: string | null }> {
  const wanted = search.trim().toLowerCase();
  const where = { email: { gt: after }, or: [{ email: { contains: wanted } }, { id: wanted }] };
  const found = await store.values(users, EVERYONE, { where, orderBy: 'email', limit: limit + 1 });
  const items = found.filter(isAccount).slice(0, limit);
  return { items, next: found.length > limit ? (items.at(-1)?.email ?? null) : null };
}
