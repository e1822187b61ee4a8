import { type AuthRecord, signInSummary } from '@sojourn/accounts/sign-in/records';
import type { User } from '@sojourn/accounts/users/tables';
import { findUserByEmail, getUser } from '@sojourn/accounts/users/users';
import type { Platform } from '@sojourn/platform/platform';
import { type CleanedWhere, type CustomAdapter, createAdapterFactory } from 'better-auth/adapters';
import { userIdOfAlias } from './alias.ts';
import { changeRecords, createRecord, findRecords, wanted } from './records.ts';

export type Admit = (details: Pick<User, 'email' | 'name'>) => Promise<User>;

/** The library's user is a view of ours, which it cannot change. */
async function libraryUser(platform: Platform, { id, email, name, createdAt }: User): Promise<AuthRecord> {
  const { password, oidc, twoFactor } = await signInSummary(platform, id);
  const time = new Date(createdAt).toISOString();
  // The library joins a provider's identity to a user with the same verified address. Anyone can sign up under
  // another's address, so ours counts as verified only where an operator typed it and nobody has signed in since.
  const emailVerified = !password && !oidc;
  return { id, email, name, emailVerified, twoFactorEnabled: twoFactor, createdAt: time, updatedAt: time };
}

async function findUsers(platform: Platform, where: CleanedWhere[]): Promise<AuthRecord[]> {
  const email = wanted(where, 'email');
  const id = email === undefined ? wanted(where, 'id') : userIdOfAlias(email);
  const user = await (id === undefined ? findUserByEmail(platform.store, email ?? '') : getUser(platform.store, id));
  return user ? [await libraryUser(platform, { ...user, email: email ?? user.email })] : [];
}

function defined(fields: unknown): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields ?? {}).filter(([, value]) => value !== undefined));
}

function operations(platform: Platform, admit: Admit): CustomAdapter {
  type Query = { model: string; where?: CleanedWhere[] };
  const find = ({ model, where = [] }: Query): Promise<AuthRecord[]> =>
    model === 'user' ? findUsers(platform, where) : findRecords(platform, model, where);
  const change = (query: Query, to: (record: AuthRecord) => AuthRecord | null): Promise<AuthRecord[]> =>
    query.model === 'user' ? find(query) : changeRecords(platform, query.model, query.where ?? [], to);
  const update = (query: Query & { update: unknown }): Promise<AuthRecord[]> =>
    change(query, (record) => ({ ...record, ...defined(query.update) }));
  const remove = (query: Query): Promise<AuthRecord[]> => change(query, () => null);
  // The library chooses the type of each result, and checks it against its own schema.
  const first = async <T>(records: Promise<AuthRecord[]>): Promise<T | null> => ((await records)[0] as T) ?? null;
  return {
    create: async ({ model, data }) =>
      (model === 'user'
        ? await libraryUser(platform, await admit({ email: data.email, name: data.name }))
        : await createRecord(platform, model, data)) as unknown as typeof data,
    findOne: (query) => first(find(query)),
    findMany: async <T>(query: Query) => (await find(query)) as T[],
    count: async (query) => (await find(query)).length,
    update: (query) => first(update(query)),
    updateMany: async (query) => (await update(query)).length,
    delete: async (query) => void (await remove(query)),
    deleteMany: async (query) => (await remove(query)).length,
    consumeOne: (query) => first(remove(query)),
    incrementOne: ({ increment, set, ...query }) =>
      first(
        change(query, (record) => {
          const sums = Object.entries(increment).map(([field, by]) => [field, Number(record[field] ?? 0) + by]);
          return { ...record, ...defined(set), ...Object.fromEntries(sums) };
        }),
      ),
  };
}

/** Keeps the library's data in the store, under each user, so that backups and deletion cover it on both backends. */
export function storeAdapter(platform: Platform, admit: Admit): ReturnType<typeof createAdapterFactory> {
  return createAdapterFactory({
    config: { adapterId: 'sojourn', supportsDates: false, disableIdGeneration: true, transaction: false },
    adapter: () => operations(platform, admit),
  });
}
