import { guardFor } from '@sojourn/accounts';
import { SECOND } from '@sojourn/core/time';
import { KINDS } from '@sojourn/destinations/kinds';
import type { Connection } from '@sojourn/destinations/port';
import type { Platform } from '@sojourn/platform';
import type { Config } from '@sojourn/runtime/config';
import { ConflictError } from '@sojourn/runtime/errors';
import type { HostGuard } from '@sojourn/runtime/host-guard';
import { memoize } from '@sojourn/runtime/memoize';
import { readSettings, wholeNumberSetting } from '@sojourn/runtime/settings';
import { derivedId } from '@sojourn/runtime/tokens';
import type { AxiosInstance } from 'axios';
import type { Destination } from '../tables.ts';
import { accountOf, type DestinationOwner } from './owner.ts';
import { pushIdentityOf } from './push-identity.ts';
import { isSecretField } from './settings.ts';

// At most 20, so that a send in flight ends inside the time that a stopping process is given.
const SETTINGS = { SOJOURN_DELIVERY_TIMEOUT_SECONDS: wholeNumberSetting(1, 20).default(15) };

/** A shorter password would be found inside ordinary words. */
const SHORTEST_SECRET = 6;
/** A message may have been cut in the middle of a token, so it is known by its start. */
const SECRET_START = 16;

/** Decrypted secrets are cached, since one delivery reads them several times. */
const opened = new WeakMap<Destination, Secrets>();

/** The part of the platform that reaching a destination takes. */
export type ConnectionContext = Pick<Platform, 'vault' | 'config' | 'clock' | 'guard'>;

export interface Secrets {
  settings: Record<string, unknown>;
  credentials?: unknown;
}

export const deliveryTimeoutMs: (config: Config) => number = memoize(
  ({ env }) => readSettings(SETTINGS, env).SOJOURN_DELIVERY_TIMEOUT_SECONDS * SECOND,
);

export const httpClient: (guard: HostGuard) => Promise<AxiosInstance> = memoize(async (guard) =>
  (await import('@sojourn/runtime/http-client')).createHttpClient(guard),
);

export function sealSecrets(
  { vault }: Pick<Platform, 'vault'>,
  ownerId: string,
  destinationId: string,
  secrets: Secrets,
): string {
  return vault.seal(secrets, `destination ${ownerId} ${destinationId}`);
}

export function openSecrets({ vault }: Pick<Platform, 'vault'>, ownerId: string, destination: Destination): Secrets {
  const secrets =
    opened.get(destination) ?? vault.open<Secrets>(destination.sealed, `destination ${ownerId} ${destination.id}`);
  opened.set(destination, secrets);
  return secrets;
}

/** Some servers quote the token that they refuse, and their words are stored and shown. */
export function withoutSecrets(
  platform: Pick<Platform, 'vault'>,
  ownerId: string,
  destination: Destination,
  words: string,
): string {
  const { settings, credentials } = openSecrets(platform, ownerId, destination);
  const secrets = [
    ...Object.entries(settings).filter(([field]) => isSecretField(KINDS[destination.kind], field)),
    ...Object.entries(credentials ?? {}).filter(([field]) => /token|secret/i.test(field)),
  ].map(([, value]) => String(value));
  const hide = (text: string, secret: string): string =>
    text
      .replaceAll(secret, '[hidden]')
      .split(secret.slice(0, SECRET_START))
      .reduce((before, after) => `${before}[hidden]${after.replace(/^\S+/, '')}`);
  return secrets.filter(({ length }) => length >= SHORTEST_SECRET).reduce(hide, words);
}

export function withCredentials(
  platform: Pick<Platform, 'vault'>,
  ownerId: string,
  destination: Destination,
  credentials: unknown,
): Destination {
  const { settings } = openSecrets(platform, ownerId, destination);
  return { ...destination, sealed: sealSecrets(platform, ownerId, destination.id, { settings, credentials }) };
}

/** A hash of the account or topic that the destination posts to now, where that is known. */
export function accountStamp(
  platform: ConnectionContext,
  owner: DestinationOwner,
  destination: Destination,
): string | undefined {
  if (destination.status !== 'ready') return undefined;
  const account = KINDS[destination.kind].accountOf?.(connectionOf(platform, owner, destination));
  return account && derivedId(account);
}

export function requireSettings({ settingsLost }: Destination): void {
  if (settingsLost) throw new ConflictError('Its settings were lost. Enter them again first.');
}

export function guardOf(platform: Pick<Platform, 'guard'>, owner: DestinationOwner): HostGuard {
  const account = accountOf(owner);
  return account ? guardFor(platform, account) : platform.guard;
}

export function connectionOf(
  platform: ConnectionContext,
  owner: DestinationOwner,
  destination: Destination,
): Connection {
  requireSettings(destination);
  const { settings, credentials } = openSecrets(platform, owner.id, destination);
  const guard = guardOf(platform, owner);
  return {
    destinationId: destination.id,
    userId: owner.id,
    settings,
    credentials,
    env: platform.config.env,
    clock: platform.clock,
    guard,
    http: () => httpClient(guard),
    timeoutMs: deliveryTimeoutMs(platform.config),
    pushIdentity: () => pushIdentityOf(platform),
  };
}
