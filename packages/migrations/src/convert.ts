import { users } from '@sojourn/accounts/users/tables';
import type { Vault } from '@sojourn/runtime/vault';
import { owners } from '@sojourn/store/store';
import { type AnyTable, SYSTEM } from '@sojourn/store/table';
import { type NewRow, newRow, type OldRow } from './rows.ts';
import { convertSignInRow, SIGN_IN_TABLES } from './sign-in.ts';

/** The rows of format 2 that stand for one of format 1. */
export function convertRow(row: OldRow, tables: AnyTable[], vault: Vault | undefined): NewRow[] {
  const { owner, value } = row;
  if (SIGN_IN_TABLES.includes(row.table)) return convertSignInRow(row, vault);
  if (row.table === 'users') {
    return [
      newRow(owners, { owner: SYSTEM, id: owner }, { id: owner, kind: 'user' }),
      { table: users, owner, id: owner, value },
    ];
  }
  return tables.filter(({ name }) => name === row.table).map((table) => ({ ...row, table }));
}
