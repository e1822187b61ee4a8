import { ConflictError, InputError, NotFoundError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import { EVERYONE } from '@sojourn/store/query';
import type { Store } from '@sojourn/store/store';
import { z } from 'zod';
import { type User, users } from './tables.ts';

const DEFAULT_HISTORY_DAYS = 14;
const EMAIL = z.email({ pattern: z.regexes.html5Email }).max(254);

export function normaliseEmail(text: string): string {
  const email = text.trim().toLowerCase();
  if (!EMAIL.safeParse(email).success) throw new InputError(`"${text}" is not an e-mail address.`, { field: 'email' });
  return email;
}

export function getUser(store: Store, userId: string): Promise<User | undefined> {
  return store.get(users, userId, userId);
}

export async function findUserByEmail(store: Store, email: string): Promise<User | undefined> {
  const [row] = await store.list(users, EVERYONE, { where: { email: email.trim().toLowerCase() }, orderBy: 'email' });
  return row?.value;
}

/** For commands, which take either. */
export async function requireUser(store: Store, idOrEmail: string): Promise<User> {
  const user = await (idOrEmail.includes('@') ? findUserByEmail(store, idOrEmail) : getUser(store, idOrEmail));
  if (!user) throw new NotFoundError(`user: ${idOrEmail}`);
  return user;
}

/** The unique index is what settles a race. This gives the usual case a better message. */
async function refuseTakenEmail(store: Store, email: string): Promise<void> {
  if (!(await findUserByEmail(store, email))) return;
  throw new ConflictError(`There is already a user with the address ${email}.`, { field: 'email' });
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
  await refuseTakenEmail(store, email);
  await store.transaction(async (transaction) => {
    await transaction.addOwner(user.id, 'user');
    await transaction.put(users, user.id, user.id, user);
  });
  return user;
}

export async function changeUser(store: Store, userId: string, change: (user: User) => User): Promise<User> {
  const user = await store.update(users, userId, userId, (current) => current && change(current));
  if (!user) throw new NotFoundError('user');
  return user;
}

export async function changeEmail(store: Store, userId: string, text: string): Promise<User> {
  const email = normaliseEmail(text);
  await refuseTakenEmail(store, email);
  return changeUser(store, userId, (user) => ({ ...user, email }));
}

export function setRole(store: Store, userId: string, role: User['role']): Promise<User> {
  return changeUser(store, userId, (user) => ({ ...user, role }));
}

export async function hasAdministrator(store: Store): Promise<boolean> {
  return (await store.count(users, EVERYONE, { role: 'admin' })) > 0;
}

/** By id, or by part of their address. In order of address, beginning past the address `after`. */
export async function* findUsers(store: Store, search = '', after?: string): AsyncGenerator<User> {
  const wanted = search.trim().toLowerCase();
  const where = { email: { gt: after }, or: [{ email: { contains: wanted } }, { id: wanted }] };
  for await (const rows of store.pages(users, EVERYONE, { where, orderBy: 'email' }))
    yield* rows.map(({ value }) => value);
}
