import { expect, test } from 'vitest';
import { findRecoveryCode, newRecoveryCodes } from './recovery-codes.ts';

test('new codes differ, and hold no look-alike characters', () => {
  const codes = Array.from({ length: 20 }, newRecoveryCodes).flat();
  expect(new Set(codes).size).toBe(200);
  for (const code of codes) expect(code).toMatch(/^[2-9A-HJKMNP-Z]{5}-[2-9A-HJKMNP-Z]{5}$/);
});

test('a code from 0.1.0 is found as written or as misread, and no other is', () => {
  const codes = ['zzzzz-zzzzz', 'aIl0O-Bc1dE'];
  for (const typed of ['aIl0O-Bc1dE', 'ail0o-bc1de', 'ALIO0BCLDE'])
    expect(findRecoveryCode(codes, typed)).toBe(codes[1]);
  for (const typed of ['aIl0O-Bc1dF', 'aIl0O', '']) expect(findRecoveryCode(codes, typed)).toBeUndefined();
});
