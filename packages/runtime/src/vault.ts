import { hkdfSync } from 'node:crypto';
import { KEY_BYTES, seal, unseal } from './sealing.ts';

/**
 * Encrypts secrets at rest, and tokens that travel in links, with keys derived from `SOJOURN_SECRET`. Any table that
 * stores sealed values must be added to the list that `sojourn reset-secret` clears.
 */
export class Vault {
  readonly #secret: string;
  readonly #sealingKey: Buffer;

  constructor(secret: string) {
    this.#secret = secret;
    this.#sealingKey = this.keyFor('sealing');
  }

  keyFor(purpose: string): Buffer {
    return Buffer.from(hkdfSync('sha256', this.#secret, 'sojourn', purpose, KEY_BYTES));
  }

  /** Tells whether two installations share a secret, without revealing it. */
  get fingerprint(): string {
    return this.keyFor('fingerprint').toString('hex');
  }

  /** `context` says what the value is for and whose it is. The result is URL-safe and opens only in that context. */
  seal(value: unknown, context: string): string {
    return seal(this.#sealingKey, value, context);
  }

  /** Throws where the text was changed, or was sealed with another secret or context. */
  open<T>(sealed: string, context: string): T {
    return unseal(this.#sealingKey, sealed, context);
  }
}
