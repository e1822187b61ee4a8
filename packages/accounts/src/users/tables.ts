import type { Pause } from '@sojourn/core/detection';
import type { AnyTable, Table } from '@sojourn/store';

export const ELSEWHERE_MODES = ['record', 'ask', 'sure'] as const;

/**
 * Whoever has a track: an account, or one of an application's people. Processors cache this row with the user's places,
 * so a change of places rewrites it too.
 */
export interface User {
  id: string;
  /** Every account has one, and no person. */
  email?: string;
  name: string;
  role: 'user' | 'admin';
  createdAt: number;
  /** How long fixes and near misses are kept, and stays unless the journal is. 0 keeps none. */
  historyDays: number;
  /** Whether stays outlast the history period. Absent until the user has been asked. */
  keepsJournal?: boolean;
  /** What a stay at no place brings: only its record, which is the default, a question, or a check-in when sure. */
  elsewhere?: (typeof ELSEWHERE_MODES)[number];
  /** The user lets the search provider be asked for the venues around their stays. */
  looksUpVenues?: boolean;
  pauses: Pause[];
  /** Set by an operator: nothing is collected or delivered, and the API is closed. */
  suspended?: true;
  /** Set by an operator, in place of the installation's limits. */
  caps?: Partial<Caps>;
  /** Each a `host:port` that an administrator has allowed for their own sources and destinations. */
  privateHosts?: string[];
  /** Set for one of an application's people, who has no address and cannot sign in. */
  person?: { groupId: string; externalId: string; tags: string[] };
}

export type Account = User & Required<Pick<User, 'email'>>;

export type Person = User & Required<Pick<User, 'person'>>;

export function isAccount(user: User): user is Account {
  return user.email !== undefined;
}

export function isPerson(user: User): user is Person {
  return user.person !== undefined;
}

/** The most that one user may store. */
export interface Caps {
  places: number;
  devices: number;
  destinations: number;
  historyDays: number;
}

export interface ApiToken {
  id: string;
  name: string;
  secretHash: string;
  createdAt: number;
}

/** A user owns their own row. */
export const users: Table<User> = {
  name: 'users',
  columns: {
    id: 'text',
    email: 'text',
    name: 'text',
    role: 'text',
    createdAt: 'number',
    historyDays: 'number',
    keepsJournal: 'boolean',
    elsewhere: 'text',
    looksUpVenues: 'boolean',
    pauses: 'json',
    suspended: 'boolean',
    caps: 'json',
    privateHosts: 'json',
    person: 'json',
  },
  indexes: [{ on: ['email'], unique: true, whereSet: 'email' }, { on: ['role'] }],
};

export const apiTokens: Table<ApiToken> = {
  name: 'api_tokens',
  columns: { id: 'text', name: 'text', secretHash: 'text', createdAt: 'number' },
};

/**
 * A fixed number of system rows, each standing for the users whose ids hash to it. A change to a user or their devices
 * rewrites theirs in the same transaction, and collectors watch the rows' versions to invalidate their caches.
 */
export const changeMarkers: Table<{ id: string }> = {
  name: 'change_markers',
  columns: { id: 'text' },
  transient: true,
};

export const userTables: AnyTable[] = [users, changeMarkers, apiTokens];
