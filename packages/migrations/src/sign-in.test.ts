import { lookUpHash, openRecord, recordId } from '@sojourn/accounts';
import { derivedId } from '@sojourn/runtime/tokens';
import { Vault } from '@sojourn/runtime/vault';
import { expect, test } from 'vitest';
import { convertSignInRow } from './sign-in.ts';

const vault = new Vault('the secret of this installation');
const USER = '0123456789abcdef0123';
const claims = new Map([[derivedId('oidc', 'https://id.example.org 7'), USER]]);
const TIME = Date.UTC(2026, 0, 1);
const times = (as) => ({ createdAt: as(TIME), updatedAt: as(TIME + 1) });
const iso = (time) => new Date(time).toISOString();

function oldRow(table, unique, fields, owner = USER) {
  const id = `${owner}_${derivedId(unique)}`;
  const sealed = vault.seal({ ...fields, id, ...(owner && { userId: owner }) }, `${table} ${owner}`);
  return { table, owner, id, value: { sealed, expiresAt: fields.expiresAt ? Date.parse(fields.expiresAt) : null } };
}

const session = (as) => ({
  token: `${USER}_token`,
  ipAddress: '192.0.2.7',
  userAgent: 'Browser',
  expiresAt: as(TIME + 2),
  ...times(as),
});
const password = (as) => ({ providerId: 'credential', accountId: USER, password: 'salt:scrypt', ...times(as) });
const identity = (as) => ({
  providerId: 'oidc',
  accountId: 'https://id.example.org 7',
  accessToken: 'bearer-token',
  accessTokenExpiresAt: as(TIME + 3),
  ...times(as),
});
const codes = (as) => ({
  secret: 'shared-secret',
  backupCodes: 'recovery-codes',
  verified: true,
  failedVerificationCount: 10,
  lockedUntil: as(TIME),
});
const pending = (as) => ({ identifier: '2fa-challenge', value: 'waiting-user', expiresAt: as(TIME + 2), ...times(as) });

test.each([
  ['sessions', `${USER}_token`, session, 'token', USER],
  ['sign_in_methods', 'credential', password, 'accountId', USER],
  ['sign_in_methods', 'oidc', identity, 'accountId', USER],
  ['two_factors', USER, codes, 'backupCodes', USER],
  ['pending_sign_ins', '2fa-challenge', pending, 'identifier', ''],
])(
  'a row of %s (%s) keeps its id and fields, and can be looked up but not read',
  (name, unique, fields, key, owner) => {
    const [{ table, id, value }] = convertSignInRow(oldRow(name, unique, fields(iso), owner), vault, claims);
    expect([table.name, id]).toEqual([name, recordId(owner, unique)]);
    expect(openRecord(vault, table, value)).toEqual({ ...fields(Number), id, userId: owner });
    expect(value[`${key}Hash`]).toBe(lookUpHash(vault, fields(Number)[key]));
    expect(Object.keys(value).sort()).toEqual(Object.keys(table.columns).sort());
    expect(JSON.stringify(value)).not.toMatch(
      /_token|192\.0|Browser|scrypt|example\.org|bearer-|shared-|recovery-|2fa-|waiting-/,
    );
  },
);

test('without the secret, rows stay for the reset to count, and do not collide in a unique index', () => {
  const rows = ['credential', 'oidc'].flatMap((kind) =>
    convertSignInRow(oldRow('sign_in_methods', kind, {}), undefined, claims),
  );
  expect(new Set(rows.map(({ value }) => value.accountIdHash)).size).toBe(2);
});

test('reset links are copied, and claims of identities dropped', () => {
  const row = { owner: USER, id: 'hash', value: { expiresAt: TIME } };
  expect(convertSignInRow({ ...row, table: 'password_resets' }, vault, claims)).toMatchObject([row]);
  expect(convertSignInRow({ ...row, table: 'identities' }, vault, claims)).toEqual([]);
});

test('an identity that another user has claimed is dropped', () => {
  expect(convertSignInRow(oldRow('sign_in_methods', 'oidc', identity(iso), 'another'), vault, claims)).toEqual([]);
});

test('a damaged two-factor record neither stops the migration nor turns codes off', () => {
  const row = { ...oldRow('two_factors', USER, codes(iso)), value: { sealed: 'damaged', expiresAt: null } };
  expect(convertSignInRow(row, vault, claims)).toMatchObject([{ value: { verified: true } }]);
});
