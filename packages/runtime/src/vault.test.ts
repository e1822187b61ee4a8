import { expect, test } from 'vitest';
import { Vault } from './vault.ts';

const vault = new Vault('a'.repeat(32));

test('a sealed value opens only unchanged, with its own secret and context', () => {
  const sealed = vault.seal({ token: 'hunter2' }, 'user-1');
  expect(vault.open(sealed, 'user-1')).toEqual({ token: 'hunter2' });
  expect(Buffer.from(sealed, 'base64url').includes('hunter2')).toBe(false);
  expect(() => vault.open(sealed, 'user-2')).toThrow();
  expect(() => vault.open(sealed.slice(0, -2), 'user-1')).toThrow();
  expect(() => new Vault('b'.repeat(32)).open(sealed, 'user-1')).toThrow();
});
