import { join } from 'node:path';
import type { Backend } from '@sojourn/runtime/config';
import { bringUpToDate, type Schema } from './format.ts';
import type { StoreAdapter } from './port.ts';
import { Store } from './store.ts';

async function connect(backend: Backend): Promise<StoreAdapter> {
  if (backend.kind === 'scaled') return (await import('./mongo-adapter.ts')).MongoAdapter.connect(backend.mongodbUrl);
  return new (await import('./sqlite-adapter.ts')).SqliteAdapter(join(backend.dataDir, 'store.db'));
}

export async function openStore(backend: Backend, schema: Schema): Promise<Store> {
  const store = new Store(await connect(backend));
  try {
    await bringUpToDate(store, schema);
  } catch (error) {
    await store.close();
    throw error;
  }
  return store;
}
