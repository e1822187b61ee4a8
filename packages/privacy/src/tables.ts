import type { TimeRange } from '@sojourn/core/time';
import type { Table } from '@sojourn/store';
import { DUE_INDEX } from '@sojourn/store';

/** Who was in a group when one of them left it, or when it was deleted. */
export interface GroupExit {
  groupId: string;
  memberIds: string[];
  until: number;
}

export type CleanupTask =
  | { kind: 'account' }
  /** Removes what a group knew of the user. */
  | ({ kind: 'membership' } & GroupExit)
  /** Removes a group that the user deleted. */
  | ({ kind: 'group' } & GroupExit)
  /** Removes one of a group's people, who is the cleanup's user. */
  | { kind: 'person'; groupId: string }
  /** Removes all the people of a group that outlasts the user, who was its last owner. */
  | { kind: 'people'; groupId: string }
  /** Removes history from before `keptFrom`, and sets the expiry of the rest by the user's history period. */
  | { kind: 'retention'; keptFrom: number }
  /** The same, for only what the journal keeps. */
  | { kind: 'journal'; keptFrom: number }
  | { kind: 'erasure'; range: TimeRange; undo: boolean };

/** Removal that a user has asked for, and that may be too large for one transaction. */
export interface Cleanup {
  id: string;
  userId: string;
  task: CleanupTask;
  /** When maintenance takes it over from the request that began it. */
  dueAt: number;
}

/** System rows, since one must outlast the account that it deletes. */
export const cleanups: Table<Cleanup> = {
  name: 'cleanups',
  columns: { id: 'text', userId: 'text', task: 'json', dueAt: 'number' },
  indexes: [DUE_INDEX],
};
