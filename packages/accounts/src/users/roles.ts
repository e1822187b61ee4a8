import type { Store } from '@sojourn/store/store';
import { SYSTEM } from '@sojourn/store/table';
import { administrators, type User } from './tables.ts';
import { changeUser, getUser } from './users.ts';

export async function hasAdministrator(store: Store): Promise<boolean> {
  const listed = await store.all(administrators, SYSTEM);
  const found = await Promise.all(listed.map(({ userId }) => getUser(store, userId)));
  return found.some((user) => user?.role === 'admin');
}

/** In this order, a crash can leave someone listed who is no administrator, but never the reverse. */
export async function setRole(store: Store, userId: string, role: User['role']): Promise<User> {
  if (role === 'admin') await store.put(administrators, SYSTEM, userId, { userId });
  const user = await changeUser(store, userId, (current) => ({ ...current, role }));
  if (role !== 'admin') await store.remove(administrators, SYSTEM, userId);
  return user;
}
