import type { Queue } from '@sojourn/queue';
import type { Clock } from '@sojourn/runtime/clock';
import type { Config } from '@sojourn/runtime/config';
import type { HostGuard } from '@sojourn/runtime/host-guard';
import type { Log } from '@sojourn/runtime/log';
import type { Vault } from '@sojourn/runtime/vault';
import type { Database, Store, Transaction } from '@sojourn/store';

/** The dependencies shared by every service and command, the same for either backend. */
export interface Platform {
  config: Config;
  log: Log;
  clock: Clock;
  /** The database or, within `inTransaction`, that transaction. */
  store: Store;
  /** For work on whole tables. It is never part of a transaction. */
  database: Database;
  queue: Queue;
  vault: Vault;
  guard: HostGuard;
  /** Names this process in its heartbeat and its leases. */
  workerId: string;
  close(): Promise<void>;
}

export type StoreAndClock = Pick<Platform, 'store' | 'clock'>;

export type InTransaction<Context extends { store: Store } = Platform> = Context & { store: Transaction };

/** `Store.transaction`, for work that needs more than the store. `work` may run more than once. */
export function inTransaction<Context extends { store: Store }, Result>(
  context: Context,
  work: (context: InTransaction<Context>) => Promise<Result>,
): Promise<Result> {
  // Not a spread, which would call the getter that refuses to give the vault while the secret is lost.
  return context.store.transaction((store) => work(Object.create(context, { store: { value: store } })));
}
