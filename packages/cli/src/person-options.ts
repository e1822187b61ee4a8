import type { Person } from '@sojourn/accounts';
import { requirePerson } from '@sojourn/groups';
import { InputError } from '@sojourn/runtime/errors';
import type { Store } from '@sojourn/store';

export interface PersonOptions {
  group?: string;
  person?: string;
}

export const GROUP_OPTION = ['--group <id>', 'with --person, the group that they are in'] as const;
export const PERSON_OPTION = ['--person <id>', 'one of an application’s people, by its own id for them'] as const;

/** Undefined where the options name nobody. */
export async function chosenPerson(store: Store, { group, person }: PersonOptions): Promise<Person | undefined> {
  if (group === undefined && person === undefined) return undefined;
  if (group === undefined || person === undefined) throw new InputError('Give --group and --person together.');
  return requirePerson(store, group, person);
}
