import { type AuthRecord, accountTables, OIDC, sealRecord } from '@sojourn/accounts';
import { derivedId } from '@sojourn/runtime/tokens';
import type { Vault } from '@sojourn/runtime/vault';
import type { AnyTable } from '@sojourn/store';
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

/** The rows of `identities`: whose each identity at the provider is, by a hash of it. */
export type IdentityClaims = Map<string, string>;

/** Undefined where the secret is lost or the row is damaged. */
function openOldRecord({ table, owner, value }: OldRow<OldRecord>, vault: Vault | undefined): AuthRecord | undefined {
  try {
    return vault?.open<AuthRecord>(value.sealed, `${table} ${owner}`);
  } catch {
    return undefined;
  }
}

function withNumericTimes(record: AuthRecord): AuthRecord {
  const fields = Object.entries(record).map(([field, held]) => [
    field,
    typeof held === 'string' && TIME_FIELD.test(field) ? Date.parse(held) : held,
  ]);
  return Object.fromEntries(fields);
}

/**
 * Matches no look-up, and still asks for a two-factor code, so it lets nobody in. It is kept so that a reset of the
 * secret can tell each user what they have lost.
 */
function unreadableRecord(table: AnyTable, { id, value }: OldRow<OldRecord>): unknown {
  const hashes = Object.keys(table.columns).filter((name) => name.endsWith('Hash'));
  return { ...value, verified: true, ...Object.fromEntries(hashes.map((name) => [name, id])) };
}

/** Converts a row of `SIGN_IN_TABLES`. There is no vault where the secret is lost, and a reset of it is to follow. */
export function convertSignInRow(row: OldRow, vault: Vault | undefined, claims: IdentityClaims): NewRow[] {
  const table = accountTables.find(({ name }) => name === row.table);
  if (!table) return [];
  if (!('sealed' in table.columns)) return [{ ...row, table }];
  const old = row as OldRow<OldRecord>;
  const record = openOldRecord(old, vault);
  if (!vault || !record) return [{ ...row, table, value: unreadableRecord(table, old) }];
  // A crash or a race could leave an identity without its claim. It signed nobody in, and could break the unique index.
  if (record.providerId === OIDC && claims.get(derivedId(OIDC, String(record.accountId))) !== row.owner) return [];
  return [{ ...row, table, value: sealRecord(vault, table, withNumericTimes(record)) }];
}
