import { accountTables } from '@sojourn/accounts/sign-in/tables';
import type { Vault } from '@sojourn/runtime/vault';
import type { NewRow, OldRow } from './rows.ts';

/** Format 1's names. */
export const SIGN_IN_TABLES = [
  'sessions',
  'sign_in_methods',
  'two_factors',
  'pending_sign_ins',
  'identities',
  'password_resets',
  'invitations',
  'sign_in_attempts',
];

/** Converts a row of `SIGN_IN_TABLES`. There is no vault where the secret is lost, and a reset of it is to follow. */
export function convertSignInRow(row: OldRow, _vault: Vault | undefined): NewRow[] {
  return accountTables.filter(({ name }) => name === row.table).map((table) => ({ ...row, table }));
}
