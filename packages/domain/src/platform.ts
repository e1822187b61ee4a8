import { openQueue } from '@sojourn/queue/open';
import type { Queue } from '@sojourn/queue/port';
import { type Config, readConfig } from '@sojourn/runtime/config';
import { InputError } from '@sojourn/runtime/errors';
import { HostGuard } from '@sojourn/runtime/host-guard';
import { createLog, type Log } from '@sojourn/runtime/log';
import { loadSecret } from '@sojourn/runtime/secret-file';
import type { Environment } from '@sojourn/runtime/settings';
import { Vault } from '@sojourn/runtime/vault';
import { openStore } from '@sojourn/store/open';
import type { Store } from '@sojourn/store/store';
import { SYSTEM } from '@sojourn/store/table';
import { installation, RESTORING, schema } from './schema.ts';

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

/** With another secret, stored tokens would fail one by one, long after starting. */
export async function refuseOtherSecret(store: Store, { fingerprint }: Vault): Promise<void> {
  const stored = await store.update(installation, SYSTEM, 'secret', (found) => (found ? undefined : { fingerprint }));
  if (stored?.fingerprint === fingerprint) return;
  if (stored?.fingerprint === RESTORING)
    throw new InputError('A restore has not finished. Run `sojourn restore` again.');
  throw new InputError('SOJOURN_SECRET is not the secret that this data was stored with.');
}

export async function openPlatform(env: Environment): Promise<Platform> {
  const config = readConfig(env);
  const guard = new HostGuard(config.allowedPrivateHosts);
  const vault = new Vault(loadSecret(config));
  const store = await openStore(config.backend, schema);
  try {
    await refuseOtherSecret(store, vault);
    const queue = await openQueue(config);
    const close = async (): Promise<void> => void (await Promise.all([queue.close(), store.close()]));
    return { config, log: createLog(config.logLevel), store, queue, vault, guard, close };
  } catch (error) {
    await store.close();
    throw error;
  }
}

/** Runs one command's work, and closes up after it. */
export async function withPlatform<Result>(
  env: Environment,
  work: (platform: Platform) => Promise<Result>,
): Promise<Result> {
  const platform = await openPlatform(env);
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
