import { DAY } from '@sojourn/core/time';
import { type AnyTable, EXPIRY_INDEX, type Table } from '@sojourn/store';

/** Longer than a fix waits in the queue of any installation that is looked after. */
const DELETION_KEPT_MS = 7 * DAY;

export const KEY_SCOPES = ['full', 'read', 'fixes'] as const;

export type KeyScope = (typeof KEY_SCOPES)[number];

export interface GroupKey {
  id: string;
  name: string;
  scope: KeyScope;
  secretHash: string;
  /** The owner who made it and answers for it. It lasts only while they are an owner. */
  createdBy: string;
  createdAt: number;
}

export const groupKeys: Table<GroupKey> = {
  name: 'group_keys',
  columns: { id: 'text', name: 'text', scope: 'text', secretHash: 'text', createdBy: 'text', createdAt: 'number' },
};

/**
 * A group's list of its people, under the ids of their rows in `users`. A deleted person's entry keeps only its time
 * for a while, so that whoever is next given that id gets none of their queued fixes.
 */
export const groupPeople: Table<{ id: string; externalId?: string; deletedAt?: number }, 'expiresAt'> = {
  name: 'group_people',
  columns: { id: 'text', externalId: 'text', deletedAt: 'number' },
  derived: { expiresAt: ({ deletedAt }) => (deletedAt === undefined ? null : deletedAt + DELETION_KEPT_MS) },
  indexes: [{ on: ['owner', 'externalId', 'id'] }, EXPIRY_INDEX],
};

export const applicationTables: AnyTable[] = [groupKeys, groupPeople];
