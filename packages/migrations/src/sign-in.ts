import { type AuthRecord, sealRecord } from '@sojourn/accounts/sign-in/records';
import { accountTables } from '@sojourn/accounts/sign-in/tables';
import type { Vault } from '@sojourn/runtime/vault';
import type { AnyTable } from '@sojourn/store/table';
import type { NewRow, OldRow } from './rows.ts';

/** Format 1's names. `identities` has no successor, as a unique index does its job. */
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

/** Format 1 encrypted each record of the authentication library whole, with its times as ISO 8601. */
interface OldRecord {
  sealed: string;
  expiresAt: number | null;
}

const TIME_FIELD = /(At|Until)$/;

function convertRecord(table: AnyTable, { owner, value }: OldRow<OldRecord>, vault: Vault): unknown {
  const fields = Object.entries(vault.open<AuthRecord>(value.sealed, `${table.name} ${owner}`)).map(([field, held]) => [
    field,
    typeof held === 'string' && TIME_FIELD.test(field) ? Date.parse(held) : held,
  ]);
  return sealRecord(vault, table, Object.fromEntries(fields));
}

/** Matches no look-up. It is kept only so that the reset of the secret can tell each user what they have lost. */
function unreadableRecord(table: AnyTable, { id, value }: OldRow<OldRecord>): unknown {
  const hashes = Object.keys(table.columns).filter((name) => name.endsWith('Hash'));
  return { ...value, ...Object.fromEntries(hashes.map((name) => [name, id])) };
}

/** Converts a row of `SIGN_IN_TABLES`. There is no vault where the secret is lost, and a reset of it is to follow. */
export function convertSignInRow(row: OldRow, vault: Vault | undefined): NewRow[] {
  const table = accountTables.find(({ name }) => name === row.table);
  if (!table) return [];
  if (!('sealed' in table.columns)) return [{ ...row, table }];
  const old = row as OldRow<OldRecord>;
  return [{ ...row, table, value: vault ? convertRecord(table, old, vault) : unreadableRecord(table, old) }];
}
