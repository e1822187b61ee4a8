import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/**
 * Encrypts secrets at rest, and tokens that travel in links, with keys derived from `SOJOURN_SECRET`. A table that
 * stores what it seals must be in the list that `reset-secret` works from.
 */
export class Vault {
  readonly #secret: string;
  readonly #sealingKey: Buffer;

  constructor(secret: string) {
    this.#secret = secret;
    this.#sealingKey = this.keyFor('sealing');
  }

  keyFor(purpose: string): Buffer {
    return Buffer.from(hkdfSync('sha256', this.#secret, 'sojourn', purpose, 32));
  }

  /** Tells whether two installations share a secret, without revealing it. */
  get fingerprint(): string {
    return this.keyFor('fingerprint').toString('hex');
  }

  /** `context` says what the value is for and whose it is. The result is URL-safe and opens only in that context. */
  seal(value: unknown, context: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.#sealingKey, nonce).setAAD(Buffer.from(context));
    const body = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
    return Buffer.concat([nonce, cipher.getAuthTag(), body]).toString('base64url');
  }

  /** Throws where the text was changed, or was sealed with another secret or context. */
  open<T>(sealed: string, context: string): T {
    const bytes = Buffer.from(sealed, 'base64url');
    const nonce = bytes.subarray(0, NONCE_BYTES);
    const decipher = createDecipheriv('aes-256-gcm', this.#sealingKey, nonce, { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(context)).setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    const text = Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]);
    return JSON.parse(text.toString());
  }
}
