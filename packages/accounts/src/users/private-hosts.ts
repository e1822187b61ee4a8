import type { Platform } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';
import { checkHomeHost, type HostGuard } from '@sojourn/runtime/host-guard';
import { EVERYONE, type Store } from '@sojourn/store';
import { isAccount, type User, users } from './tables.ts';
import { changeUser } from './users.ts';

const MOST_HOSTS = 50;

/**
 * The guard for one user's sources and destinations. The hosts are on the user's row, which is read for every poll and
 * delivery, so a change holds at once in every process. They count only while the user is an administrator.
 */
export function guardFor({ guard }: Pick<Platform, 'guard'>, { role, privateHosts = [] }: User): HostGuard {
  return role === 'admin' ? guard.allowing(privateHosts) : guard;
}

export async function allowPrivateHost(store: Store, adminId: string, host: string): Promise<void> {
  checkHomeHost(host, 'host');
  await changeUser(store, adminId, (user) => {
    const privateHosts = [...new Set(user.privateHosts).add(host)];
    if (privateHosts.length <= MOST_HOSTS) return { ...user, privateHosts };
    throw new ConflictError(`An administrator can allow ${MOST_HOSTS} hosts. Withdraw one first.`);
  });
}

export async function withdrawPrivateHost(store: Store, userId: string, host: string): Promise<void> {
  await changeUser(store, userId, (user) => ({
    ...user,
    privateHosts: user.privateHosts?.filter((allowed) => allowed !== host),
  }));
}

/** Those that are in force. */
export async function listPrivateHosts(store: Store): Promise<{ host: string; userId: string; email: string }[]> {
  const administrators = await store.values(users, EVERYONE, { where: { role: 'admin' } });
  return administrators
    .filter(isAccount)
    .flatMap(({ id, email, privateHosts = [] }) => privateHosts.map((host) => ({ host, userId: id, email })));
}
