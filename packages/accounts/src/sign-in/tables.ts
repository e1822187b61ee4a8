import { type AnyTable, EXPIRY_INDEX, type Table } from '@sojourn/store';
import type { User } from '../users/tables.ts';

/**
 * A record of the authentication library, under the library's field names. Its `userId` is the row's owner. A field
 * that has no column goes into `sealed`, and one that is also looked up has a keyed hash in a column named `FIELDHash`.
 */
export interface SealedRecord {
  id: string;
  sealed: string;
}

interface Timed extends SealedRecord {
  createdAt: number;
  updatedAt: number;
}

const TIMED = { id: 'text', sealed: 'text', createdAt: 'number', updatedAt: 'number' } as const;

/** Seals the token, the IP address and the user agent. */
export const sessions: Table<Timed & { tokenHash: string; expiresAt: number }> = {
  name: 'sessions',
  columns: { ...TIMED, tokenHash: 'text', expiresAt: 'number' },
  indexes: [{ on: ['tokenHash'], unique: true }, EXPIRY_INDEX],
};

/** Seals a password's hash, or an identity at the OpenID Connect provider with its tokens. */
export const signInMethods: Table<Timed & { providerId: string; accountIdHash: string }> = {
  name: 'sign_in_methods',
  columns: { ...TIMED, providerId: 'text', accountIdHash: 'text' },
  indexes: [{ on: ['accountIdHash', 'providerId'], unique: true }],
};

interface TwoFactor extends SealedRecord {
  /** Codes are asked for only once the user has shown that their app makes them. */
  verified: boolean;
  backupCodesHash: string;
  failedVerificationCount: number;
  lockedUntil: number | null;
}

/** Seals the shared secret and the recovery codes. */
export const twoFactors: Table<TwoFactor> = {
  name: 'two_factors',
  columns: {
    id: 'text',
    sealed: 'text',
    verified: 'boolean',
    backupCodesHash: 'text',
    failedVerificationCount: 'number',
    lockedUntil: 'number or null',
  },
};

/** System rows that last some minutes: a sign-in that waits for its code, or for the provider. */
export const pendingSignIns: Table<Timed & { identifierHash: string; expiresAt: number }> = {
  name: 'pending_sign_ins',
  columns: { ...TIMED, identifierHash: 'text', expiresAt: 'number' },
  indexes: [{ on: ['identifierHash'], unique: true }, EXPIRY_INDEX],
  transient: true,
};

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
  /** The administrator who made it, unless a command did. */
  createdBy?: string;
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
    createdBy: 'text',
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
  passwordResets,
  invitations,
  attempts,
];
