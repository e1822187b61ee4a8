import type { AnyTable, Table } from '@sojourn/store/table';
import { EXPIRY_INDEX } from '@sojourn/store/table';
import type { User } from '../users/tables.ts';

/** One record of the authentication library, encrypted whole. */
export interface SealedRecord {
  sealed: string;
  expiresAt: number | null;
}

function sealedTable(name: string): Table<SealedRecord> {
  return { name, columns: { sealed: 'text', expiresAt: 'number or null' }, indexes: [EXPIRY_INDEX] };
}

export const sessions = sealedTable('sessions');
/** A password's hash, or an identity at the OpenID Connect provider. */
export const signInMethods = sealedTable('sign_in_methods');
export const twoFactors = sealedTable('two_factors');
/** System rows that last some minutes: a sign-in that waits for its code, or for the provider. */
export const pendingSignIns: Table<SealedRecord> = { ...sealedTable('pending_sign_ins'), transient: true };

/** System rows, under a hash of the provider's name for a person. */
export const identities: Table<{ userId: string }> = { name: 'identities', columns: { userId: 'text' } };

/** Under the hash of the link's secret. */
export const passwordResets: Table<{ expiresAt: number }> = {
  name: 'password_resets',
  columns: { expiresAt: 'number' },
  indexes: [EXPIRY_INDEX],
};

export interface Invitation {
  id: string;
  /** Sealed, not hashed, so that the link can be shown again. */
  sealedSecret: string;
  role: User['role'];
  /** The only address that may accept it. */
  email: string | null;
  createdAt: number;
  expiresAt: number | null;
}

/** System rows. */
export const invitations: Table<Invitation> = {
  name: 'invitations',
  columns: {
    id: 'text',
    sealedSecret: 'text',
    role: 'text',
    email: 'text or null',
    createdAt: 'number',
    expiresAt: 'number or null',
  },
  indexes: [EXPIRY_INDEX],
};

/** System rows that count tries at a password or code, under a keyed hash of who tried. */
export const attempts: Table<{ count: number; expiresAt: number }> = {
  name: 'sign_in_attempts',
  columns: { count: 'number', expiresAt: 'number' },
  indexes: [EXPIRY_INDEX],
  transient: true,
};

export const accountTables: AnyTable[] = [
  sessions,
  signInMethods,
  twoFactors,
  pendingSignIns,
  identities,
  passwordResets,
  invitations,
  attempts,
];
