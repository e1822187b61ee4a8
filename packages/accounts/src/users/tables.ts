import type { Pause } from '@sojourn/core/detection/rules';
import type { AnyTable, Table } from '@sojourn/store/table';

/** The id of the row in tables that hold one row for each user. */
export const ONLY = '';

/** Small, because the processor reads it with every batch. Any write to it makes processors reload the places. */
export interface User {
  id: string;
  email: string;
  name: string;
  role: 'user' | 'admin';
  createdAt: number;
  /** How long fixes, near misses and stays are kept. 0 keeps none. */
  historyDays: number;
  pauses: Pause[];
  /** Set by an operator: nothing is collected or delivered, and the API is closed. */
  suspended?: true;
  /** Set by an operator, in place of the installation's limits. */
  caps?: Partial<Caps>;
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

export const users: Table<User> = { name: 'users' };

/** System rows, under the address in lower case: inserting one is what makes an address unique. */
export const emails: Table<{ userId: string; claimedAt: number }> = { name: 'emails' };

export const apiTokens: Table<ApiToken> = { name: 'api_tokens' };

/** System rows, under the user's id, so that finding an administrator reads no other user. The user's row decides. */
export const administrators: Table<{ userId: string }> = { name: 'administrators' };

export const userTables: AnyTable[] = [users, emails, apiTokens, administrators];
