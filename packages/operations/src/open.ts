import { migrate } from '@sojourn/migrations';
import { createPlatform, type Platform } from '@sojourn/platform';
import { openQueue, type Queue, readQueueSettings } from '@sojourn/queue';
import { type Config, readConfig } from '@sojourn/runtime/config';
import { InputError } from '@sojourn/runtime/errors';
import { makeDataFolder } from '@sojourn/runtime/secret-file';
import type { Environment } from '@sojourn/runtime/settings';
import type { Vault } from '@sojourn/runtime/vault';
import { type Database, openDatabase, type Reader } from '@sojourn/store';
import { journalPartitions } from '@sojourn/tracking';
import { ALL_TABLES } from './schema.ts';
import { refuseUnfinished, requireVault, settleFingerprint } from './secret/fingerprint.ts';

/** A migration needs the secret, whatever the caller does. */
function migrateWithSecret(config: Config): (database: Database) => Promise<void> {
  return async (database) => {
    await migrate(config, database, {
      unlock: ({ fingerprint }) => (fingerprint ? requireVault(config, refuseUnfinished(fingerprint)) : undefined),
    });
  };
}

/** A queue must have as many partitions as the store's fix journal. One that was lost is made again with that many. */
export async function openQueueOf(config: Config, store: Reader): Promise<Queue> {
  const settings = readQueueSettings(config);
  const needed = await journalPartitions(store);
  const queue = await openQueue(config, { ...settings, partitions: needed ?? settings.partitions });
  if (needed === undefined || queue.partitions === needed) return queue;
  await queue.close();
  throw new InputError(
    `This queue has ${queue.partitions} partitions and the store needs ${needed}, so they do not belong together. ` +
      'Check the settings, and see "A lost queue" in docs/operating/backups.md.',
  );
}

async function openOn(config: Config, vaultOf: (fingerprint: string) => () => Vault): Promise<Platform> {
  makeDataFolder(config);
  const database = await openDatabase(config.backend, ALL_TABLES, migrateWithSecret(config));
  let queue: Queue | undefined;
  try {
    const vault = vaultOf(await settleFingerprint(config, database));
    queue = await openQueueOf(config, database);
    return createPlatform(config, database, queue, vault);
  } catch (error) {
    await Promise.all([database.close(), queue?.close()]);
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
