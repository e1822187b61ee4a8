import { openQueue } from '@sojourn/queue/open';
import type { Queue } from '@sojourn/queue/port';
import { type Config, readConfig } from '@sojourn/runtime/config';
import { HostGuard } from '@sojourn/runtime/host-guard';
import { createLog, type Log } from '@sojourn/runtime/log';
import { makeDataFolder } from '@sojourn/runtime/secret-file';
import type { Environment } from '@sojourn/runtime/settings';
import type { Vault } from '@sojourn/runtime/vault';
import { openStore } from '@sojourn/store/open';
import type { Store } from '@sojourn/store/store';
import { schema } from './schema.ts';
import { requireVault, settleFingerprint } from './secret/fingerprint.ts';

/** Everything that a service or command stands on, with no sign of which backend it is. */
export interface Platform {
  config: Config;
  log: Log;
  store: Store;
  queue: Queue;
  vault: Vault;
  guard: HostGuard;
  close(): Promise<void>;
}

async function openOn(config: Config, vaultOf: (fingerprint: string) => () => Vault): Promise<Platform> {
  const guard = new HostGuard(config.allowedPrivateHosts);
  makeDataFolder(config);
  const store = await openStore(config.backend, schema);
  try {
    const vault = vaultOf(await settleFingerprint(config, store));
    const queue = await openQueue(config);
    return {
      config,
      log: createLog(config.logLevel),
      store,
      queue,
      guard,
      get vault(): Vault {
        return vault();
      },
      close: async () => void (await Promise.all([queue.close(), store.close()])),
    };
  } catch (error) {
    await store.close();
    throw error;
  }
}

export async function openPlatform(env: Environment): Promise<Platform> {
  const config = readConfig(env);
  return openOn(config, (fingerprint) => {
    const vault = requireVault(config, fingerprint);
    return () => vault;
  });
}

/** For work that must go on when the secret is lost. Only using the vault is then refused. */
export async function openPlatformWithoutSecret(env: Environment): Promise<Platform> {
  const config = readConfig(env);
  return openOn(config, (fingerprint) => () => requireVault(config, fingerprint));
}

/** Runs one command's work, and closes up after it. */
export async function withPlatform<Result>(
  env: Environment,
  work: (platform: Platform) => Promise<Result>,
  open = openPlatform,
): Promise<Result> {
  const platform = await open(env);
  try {
    return await work(platform);
  } finally {
    await platform.close();
  }
}

/** Makes one value for each platform, on first use: a cache, a client or a gathering publisher. */
export function perPlatform<Value>(make: (platform: Platform) => Value): (platform: Platform) => Value {
  const made = new WeakMap<Platform, Value>();
  return (platform) => {
    if (!made.has(platform)) made.set(platform, make(platform));
    return made.get(platform) as Value;
  };
}
