import { MINUTE } from '@sojourn/core/time/time';
import { ConflictError, InputError, NotFoundError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store/store';
import { SYSTEM } from '@sojourn/store/table';
import { z } from 'zod';
import { administrators, emails, ONLY, type User, users } from './tables.ts';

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
  const address = email.trim().toLowerCase();
  const claim = await store.get(emails, SYSTEM, address);
  const user = claim && (await getUser(store, claim.userId));
  return user?.email === address ? user : undefined;
}

/** For commands, which take either. */
export async function requireUser(store: Store, idOrEmail: string): Promise<User> {
  const user = await (idOrEmail.includes('@') ? findUserByEmail(store, idOrEmail) : getUser(store, idOrEmail));
  if (!user) throw new NotFoundError(`user: ${idOrEmail}`);
  return user;
}

async function claimEmail(store: Store, email: string, userId: string): Promise<void> {
  const claim = { userId, claimedAt: Date.now() };
  if (await store.insert(emails, SYSTEM, email, claim)) return;
  // A crash can leave a claim with no user behind it. A fresh one may belong to a user who is still being written.
  const held = await store.row(emails, SYSTEM, email);
  const isAbandoned =
    held && held.value.claimedAt <= claim.claimedAt - MINUTE && !(await findUserByEmail(store, email));
  if (isAbandoned && (await store.replace(emails, held, claim))) return;
  throw new ConflictError(`There is already a user with the address ${email}.`, { field: 'email' });
}

export async function releaseEmail(store: Store, email: string, userId: string): Promise<void> {
  await store.update(emails, SYSTEM, email, (claim) => (claim?.userId === userId ? null : undefined));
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
  await claimEmail(store, email, user.id);
  if (user.role === 'admin') await store.put(administrators, SYSTEM, user.id, { userId: user.id });
  await store.insert(users, user.id, ONLY, user);
  return user;
}

export async function changeUser(store: Store, userId: string, change: (user: User) => User): Promise<User> {
  const user = await store.update(users, userId, ONLY, (current) => current && change(current));
  if (!user) throw new NotFoundError('user');
  return user;
}

export async function changeEmail(store: Store, { id, email: before }: User, text: string): Promise<User> {
  const email = normaliseEmail(text);
  await claimEmail(store, email, id);
  const user = await changeUser(store, id, (current) => ({ ...current, email }));
  await releaseEmail(store, before, id);
  return user;
}

/** In order of address, beginning past the address `after`. */
export async function* findUsers(store: Store, search = '', after?: string): AsyncGenerator<User> {
  const wanted = search.trim().toLowerCase();
  const start = after === undefined ? undefined : { sort: after, id: after };
  for await (const claims of store.pages(emails, SYSTEM, { after: start })) {
    const matching = claims.filter(({ id, value }) => id.includes(wanted) || value.userId === wanted);
    const found = await Promise.all(matching.map(({ value }) => getUser(store, value.userId)));
    for (const [i, user] of found.entries()) if (user && user.email === matching[i]?.id) yield user;
  }
}
