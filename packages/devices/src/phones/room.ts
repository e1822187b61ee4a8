import { requireRoom } from '@sojourn/accounts/users/caps';
import type { User } from '@sojourn/accounts/users/tables';
import type { Store } from '@sojourn/store/store';
import { polledSources } from '../polling/tables.ts';
import { devices } from './tables.ts';

/** A polled source is a device to the decision, so the two share one cap. */
export async function requireRoomForDevice(store: Store, user: User): Promise<void> {
  const adding = 1 + (await store.count(polledSources, user.id));
  await requireRoom(store, user, { what: 'devices', table: devices, adding });
}
