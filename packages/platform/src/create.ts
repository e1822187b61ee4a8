import type { Queue } from '@sojourn/queue';
import { systemClock } from '@sojourn/runtime/clock';
import type { Config } from '@sojourn/runtime/config';
import { HostGuard } from '@sojourn/runtime/host-guard';
import { createLog } from '@sojourn/runtime/log';
import { newId } from '@sojourn/runtime/tokens';
import type { Vault } from '@sojourn/runtime/vault';
import type { Database } from '@sojourn/store';
import type { Platform } from './platform.ts';

/** `vault` is called at each use, so it can refuse only the work that needs a lost secret. */
export function createPlatform(config: Config, database: Database, queue: Queue, vault: () => Vault): Platform {
  return {
    config,
    log: createLog(config.logLevel),
    clock: systemClock,
    store: database,
    database,
    workerId: newId(),
    queue,
    guard: new HostGuard(config.allowedPrivateHosts),
    get vault(): Vault {
      return vault();
    },
    close: async () => void (await Promise.all([queue.close(), database.close()])),
  };
}
