import type { Platform } from '@sojourn/platform/platform';
import { openQueue } from '@sojourn/queue/open';
import { systemClock } from '@sojourn/runtime/clock';
import { type Config, readConfig } from '@sojourn/runtime/config';
import { HostGuard } from '@sojourn/runtime/host-guard';
import { createLog } from '@sojourn/runtime/log';
import { makeDataFolder } from '@sojourn/runtime/secret-file';
import type { Environment } from '@sojourn/runtime/settings';
import { newId } from '@sojourn/runtime/tokens';
import type { Vault } from '@sojourn/runtime/vault';
import { openDatabase } from '@sojourn/store/open';
import { ALL_TABLES } from './schema.ts';
import { requireVault, settleFingerprint } from './secret/fingerprint.ts';

async function openOn(config: Config, vaultOf: (fingerprint: string) => () => Vault): Promise<Platform> {
  const guard = new HostGuard(config.allowedPrivateHosts);
  makeDataFolder(config);
  const store = await openDatabase(config.backend, ALL_TABLES);
  try {
    const vault = vaultOf(await settleFingerprint(config, store));
    const queue = await openQueue(config);
    return {
      config,
      log: createLog(config.logLevel),
      clock: systemClock,
      store,
      database: store,
      workerId: newId(),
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
