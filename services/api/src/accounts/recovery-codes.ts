import { randomInt } from 'node:crypto';

/** Without 0, O, 1, I and L, which are mistaken for each other. */
const ALPHABET = '23456789ABCDEFGHJKMNPQRSTUVWXYZ';

export function newRecoveryCodes(): string[] {
  const half = (): string => Array.from({ length: 5 }, () => ALPHABET.charAt(randomInt(ALPHABET.length))).join('');
  return Array.from({ length: 10 }, () => `${half()}-${half()}`);
}

/** The codes of 0.1.0 hold every digit, and every letter in both cases. */
function normalised(code: string): string {
  return code.toUpperCase().replaceAll('-', '').replaceAll('O', '0').replace(/[IL]/g, '1');
}

/** The code that was meant, whatever the letter case, the hyphen and the look-alike characters. */
export function findRecoveryCode(codes: string[], typed: string): string | undefined {
  return codes.find((code) => normalised(code) === normalised(typed));
}
