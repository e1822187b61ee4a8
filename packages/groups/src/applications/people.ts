import { getUser, isPerson, type Person } from '@sojourn/accounts';
import { NotFoundError } from '@sojourn/runtime/errors';
import { derivedId } from '@sojourn/runtime/tokens';
import type { Reader, Store } from '@sojourn/store';
import { groupPeople } from './tables.ts';

/** The id of a person's row in `users`. An account's id is random, so no external id leads to one. */
export function personId(groupId: string, externalId: string): string {
  return derivedId('person', groupId, externalId).slice(0, 20);
}

export async function requirePerson(store: Store, groupId: string, externalId: string): Promise<Person> {
  const user = await getUser(store, personId(groupId, externalId));
  if (!user || !isPerson(user)) throw new NotFoundError('person');
  return user;
}

export function countPeople(store: Reader, groupId: string): Promise<number> {
  return store.count(groupPeople, groupId, { externalId: { gt: '' } });
}
