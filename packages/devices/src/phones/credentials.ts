import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '@sojourn/core/time/time';
import type { Platform } from '@sojourn/platform/platform';
import { isRunning, readPresences } from '@sojourn/platform/workers/presence';

export const CREDENTIALS_TOPIC = 'credentials';
/** No collector trusts what it read of a device for longer. */
export const CREDENTIAL_TRUST_MS = 2 * SECOND;

/** A username names its own row, so finding it needs no index across users. */
const LOGIN = /^([0-9a-f]{20})-([0-9a-f]{20})[:.](.*)$/s;

export interface Login {
  userId: string;
  deviceId: string;
  password: string;
}

export function usernameOf(userId: string, deviceId: string): string {
  return `${userId}-${deviceId}`;
}

/** Username and password in one, for apps that have only a token or a URL to hold them. */
export function tokenOf({ userId, deviceId, password }: Login): string {
  return `${usernameOf(userId, deviceId)}.${password}`;
}

/** Reads an Authorization header, Basic or Bearer, or a bare token. */
export function readLogin(credential: string): Login | undefined {
  const [, scheme, value = credential] = /^(basic|bearer) +(.*)$/i.exec(credential) ?? [];
  const text = scheme?.toLowerCase() === 'basic' ? Buffer.from(value, 'base64').toString() : value;
  const [, userId, deviceId, password = ''] = LOGIN.exec(text.trim()) ?? [];
  return userId && deviceId ? { userId, deviceId, password } : undefined;
}

/**
 * Call after changing, suspending or deleting a user or one of their devices. Once it resolves, no collector acts on
 * what it read before. This process hears at once; a notice to another can be lost, so their trust is waited out.
 */
export async function forgetCredentials({ store, queue, log }: Platform, userId: string): Promise<void> {
  const trustEndsAt = performance.now() + CREDENTIAL_TRUST_MS;
  const announced = await queue.announce(CREDENTIALS_TOPIC, userId).then(
    () => true,
    (err) => log.warn({ err }, 'Collectors could not be told of a changed credential'),
  );
  const elsewhere = (await readPresences(store)).some(
    (presence) =>
      presence.services.includes('collector') &&
      isRunning(presence, Date.now()) &&
      (presence.pid !== process.pid || presence.host !== hostname()),
  );
  if (elsewhere || !announced) await sleep(Math.max(0, trustEndsAt - performance.now()));
}
