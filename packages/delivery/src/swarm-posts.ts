import type { Store } from '@sojourn/store';
import { deliveries } from './tables.ts';

/** Swarm's ids of the check-ins that Sojourn has posted there, which come back in the user's export. */
export async function postedToSwarm(store: Store, userId: string): Promise<Set<string>> {
  const ids = new Set<string>();
  for await (const rows of store.pages(deliveries, userId)) {
    for (const { value } of rows)
      if (value.destination.kind === 'swarm' && value.receipt?.id) ids.add(value.receipt.id);
  }
  return ids;
}
