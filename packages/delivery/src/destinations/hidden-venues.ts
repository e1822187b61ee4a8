import type { Store } from '@sojourn/store';
import { PrivacyMask } from '@sojourn/tracking';
import { ownVenues } from '@sojourn/venues';
import type { Destination } from '../tables.ts';
import { type DestinationOwner, isGroup } from './owner.ts';

/** The destination as it may be shown: without what it calls the user's venues that a private place hides. */
export async function withoutHiddenVenues(
  store: Store,
  owner: DestinationOwner,
  destination: Destination,
): Promise<Destination> {
  const matches = Object.entries(destination.venues);
  if (matches.length === 0 || isGroup(owner)) return destination;
  const rows = await store.read(
    ownVenues,
    matches.map(([id]) => ({ owner: owner.id, id })),
  );
  if (!rows.some(Boolean)) return destination;
  const mask = await PrivacyMask.load(store, owner);
  const hidden = rows.map((row) => row && mask.hidesStay(row.value));
  return { ...destination, venues: Object.fromEntries(matches.filter((_, i) => !hidden[i])) };
}
