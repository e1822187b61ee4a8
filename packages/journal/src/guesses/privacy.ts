import { isPrivateStay, makeRules } from '@sojourn/core/detection';
import type { Place, Position } from '@sojourn/core/geo';
import { places } from '@sojourn/places';
import type { Store } from '@sojourn/store';

export function readPrivatePlaces(store: Store, userId: string): Promise<Place[]> {
  return store.values(places, userId, { where: { mode: 'private' } });
}

/** The test of `PrivacyMask.hidesStay`, without reading all of the user's places for one guess. */
export async function privacyTest(store: Store, userId: string): Promise<(position: Position) => boolean> {
  const rules = makeRules(await readPrivatePlaces(store, userId), []);
  return (position) => isPrivateStay(rules, position);
}
