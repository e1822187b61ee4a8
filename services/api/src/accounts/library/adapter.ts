import { type Account, type AuthRecord, findUserByEmail, getAccount, signInSummary } from '@sojourn/accounts';
import { inTransaction, type Platform } from '@sojourn/platform';
import type { Store } from '@sojourn/store';
import { type CleanedWhere, type CustomAdapter, createAdapterFactory } from 'better-auth/adapters';
import { userIdOfAlias } from './alias.ts';
import { changeRecords, createRecord, findRecords, type RecordQuery } from './records.ts';

export type Admit = (platform: Platform, details: Pick<Account, 'email' | 'name'>) => Promise<Account>;

/** The library's user is a view of ours, which it cannot change. */
async function libraryUser(store: Store, { id, email, name, createdAt }: Account): Promise<AuthRecord> {
  const { password, oidc, twoFactor } = await signInSummary(store, id);
  // The library joins a provider's identity to a user with the same verified address. Anyone can sign up under
  // another's address, so ours counts as verified only where an operator typed it and nobody has signed in since.
  const emailVerified = !password && !oidc;
  return { id, email, name, emailVerified, twoFactorEnabled: twoFactor, createdAt, updatedAt: createdAt };
}

function wanted(where: CleanedWhere[], field: string): string | undefined {
  const value = where.find((clause) => clause.field === field && clause.operator === 'eq')?.value;
  return typeof value === 'string' ? value : undefined;
}

async function findUsers(store: Store, where: CleanedWhere[]): Promise<AuthRecord[]> {
  const email = wanted(where, 'email');
  const id = email === undefined ? wanted(where, 'id') : userIdOfAlias(email);
  const user = await (id === undefined ? findUserByEmail(store, email ?? '') : getAccount(store, id));
  return user ? [await libraryUser(store, { ...user, email: email ?? user.email })] : [];
}

function defined(fields: unknown): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields ?? {}).filter(([, value]) => value !== undefined));
}

function operations(platform: Platform, admit: Admit): CustomAdapter {
  const find = (query: RecordQuery): Promise<AuthRecord[]> =>
    query.model === 'user' ? findUsers(platform.store, query.where ?? []) : findRecords(platform, query);
  const change = (query: RecordQuery, to: (record: AuthRecord) => AuthRecord | null): Promise<AuthRecord[]> =>
    query.model === 'user' ? find(query) : changeRecords(platform, query, to);
  const update = (query: RecordQuery & { update: unknown }): Promise<AuthRecord[]> =>
    change(query, (record) => ({ ...record, ...defined(query.update) }));
  const remove = (query: RecordQuery): Promise<AuthRecord[]> => change(query, () => null);
  // The library chooses the type of each result, and checks it against its own schema.
  const first = async <T>(records: Promise<AuthRecord[]>): Promise<T | null> => ((await records)[0] as T) ?? null;
  return {
    create: async ({ model, data }) =>
      (model === 'user'
        ? await libraryUser(platform.store, await admit(platform, { email: data.email, name: data.name }))
        : await createRecord(platform, model, data)) as unknown as typeof data,
    findOne: (query) => first(find(query)),
    findMany: async <T>(query: RecordQuery) => (await find(query)) as T[],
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
  return (options) =>
    createAdapterFactory({
      config: {
        adapterId: 'sojourn',
        disableIdGeneration: true,
        customTransformInput: ({ data }) => (data instanceof Date ? data.getTime() : data),
        customTransformOutput: ({ data, fieldAttributes }) =>
          fieldAttributes.type === 'date' && typeof data === 'number' ? new Date(data) : data,
        transaction: (work) =>
          inTransaction(platform, (transaction) => work(storeAdapter(transaction, admit)(options))),
      },
      adapter: () => operations(platform, admit),
    })(options);
}
