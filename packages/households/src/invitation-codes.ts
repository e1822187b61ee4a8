import { randomInt } from 'node:crypto';
import { hashSecret } from '@sojourn/runtime/tokens';

/** Crockford's base 32, which leaves out the letters that look like digits. */
const ALPHABET = '0123456789ABCDEFGHJKMNPQRSTVWXYZ';

/** 60 random bits, as `7K2M-Q9XD-40TB`. */
export function newCode(): string {
  const block = (): string => Array.from({ length: 4 }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
  return [block(), block(), block()].join('-');
}

/** The same for a code however it was typed, and for its whole link. */
export function hashCode(typed: string): string {
  const code = typed
    .slice(typed.indexOf('#') + 1)
    .normalize('NFKC')
    .toUpperCase();
  return hashSecret(
    code
      .replace(/[\s\p{Pd}\p{Cf}]/gu, '')
      .replaceAll('O', '0')
      .replace(/[IL]/g, '1'),
  );
}
