import { hash, randomBytes, timingSafeEqual } from 'node:crypto';

/** 80 random bits as lower-case hex, which is safe in URLs, subjects, topics and other services' ids. */
export function newId(): string {
  return randomBytes(10).toString('hex');
}

export function newSecret(): string {
  return randomBytes(24).toString('base64url');
}

/** For secrets from `newSecret`: they are too random to guess, so a fast hash is enough. */
export function hashSecret(secret: string): string {
  return hash('sha256', secret, 'base64url');
}

export function secretMatches(secret: string, storedHash: string): boolean {
  return timingSafeEqual(hash('sha256', secret, 'buffer'), Buffer.from(storedHash, 'base64url'));
}

/** The same parts always give the same id, which makes a write idempotent. */
export function derivedId(...parts: (string | number)[]): string {
  return hash('sha256', JSON.stringify(parts)).slice(0, 32);
}
