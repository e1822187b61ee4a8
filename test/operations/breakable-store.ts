import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { startProxy } from '../faults/proxy.ts';

/** Lets a test take the store, and not the queue, from the processes that are started with `env` after this call. */
export async function breakableStore(own, env) {
  if (env.SOJOURN_DATA_DIR) {
    const database = own(new DatabaseSync(join(env.SOJOURN_DATA_DIR, 'store.db')), (open) => open.close());
    database.exec('PRAGMA busy_timeout = 30000');
    return { begin: () => database.exec('BEGIN IMMEDIATE'), end: () => database.exec('ROLLBACK') };
  }
  const url = new URL(env.SOJOURN_MONGODB_URL);
  const proxy = own(await startProxy(Number(url.port)));
  url.port = proxy.port;
  // The driver would else learn the member's own address, and go round the proxy.
  url.searchParams.set('directConnection', 'true');
  env.SOJOURN_MONGODB_URL = url.href;
  return {
    begin() {
      proxy.cut();
      proxy.losesReplies = true;
    },
    end: () => proxy.cut(),
  };
}
