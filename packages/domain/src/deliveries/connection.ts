import { SECOND } from '@sojourn/core/time';
import type { Connection } from '@sojourn/destinations/port';
import { readSettings, wholeNumberSetting } from '@sojourn/runtime/settings';
import type { AxiosInstance } from 'axios';
import { type Platform, perPlatform } from '../platform.ts';
import type { Destination } from './tables.ts';

// At most 20, so that a send in hand ends inside the time that a stopping process is given.
const SETTINGS = { SOJOURN_DELIVERY_TIMEOUT_SECONDS: wholeNumberSetting(1, 20).default(15) };

export interface Secrets {
  settings: Record<string, unknown>;
  credentials?: unknown;
}

export const deliveryTimeoutMs: (platform: Platform) => number = perPlatform(
  ({ config }) => readSettings(SETTINGS, config.env).SOJOURN_DELIVERY_TIMEOUT_SECONDS * SECOND,
);

const httpClient = perPlatform(
  async ({ guard }): Promise<AxiosInstance> => (await import('@sojourn/runtime/http-client')).createHttpClient(guard),
);

export function sealSecrets({ vault }: Platform, userId: string, destinationId: string, secrets: Secrets): string {
  return vault.seal(secrets, `destination ${userId} ${destinationId}`);
}

export function openSecrets({ vault }: Platform, userId: string, { id, sealed }: Destination): Secrets {
  return vault.open(sealed, `destination ${userId} ${id}`);
}

export function withCredentials(
  platform: Platform,
  userId: string,
  destination: Destination,
  credentials: unknown,
): Destination {
  const { settings } = openSecrets(platform, userId, destination);
  return { ...destination, sealed: sealSecrets(platform, userId, destination.id, { settings, credentials }) };
}

export function connectionOf(platform: Platform, userId: string, destination: Destination): Connection {
  const { settings, credentials } = openSecrets(platform, userId, destination);
  return {
    destinationId: destination.id,
    userId,
    settings,
    credentials,
    env: platform.config.env,
    guard: platform.guard,
    http: () => httpClient(platform),
    timeoutMs: deliveryTimeoutMs(platform),
  };
}
