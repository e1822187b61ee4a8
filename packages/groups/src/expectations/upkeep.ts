import { places } from '@sojourn/places';
import type { StoreAndClock } from '@sojourn/platform';
import { EVERYONE, type Store } from '@sojourn/store';
import { rescheduled } from './schedule.ts';
import { type Expectation, expectations } from './tables.ts';

export function expectationsIn(store: Store, groupId: string): Promise<Expectation[]> {
  return store.values(expectations, EVERYONE, { where: { groupId }, orderBy: 'groupId' });
}

/** For a member who leaves or, without one, a group that is deleted. Those that they set for others pass to the group. */
export async function removeExpectations(store: Store, groupId: string, memberId?: string): Promise<void> {
  for (const { userId, id, setBy } of await expectationsIn(store, groupId)) {
    if (userId === (memberId ?? userId)) await store.remove(expectations, userId, id);
    else if (setBy === memberId)
      await store.update(expectations, userId, id, (one) => one && { ...one, setBy: groupId });
  }
}

/** Call once places have changed in this transaction. An expectation goes with its place, and follows its zone. */
export async function alignExpectations(
  { store, clock }: StoreAndClock,
  owner: { groupId: string } | { userId: string },
): Promise<void> {
  const found = await ('groupId' in owner
    ? expectationsIn(store, owner.groupId)
    : store.all(expectations, owner.userId));
  await Promise.all(
    found.map(async ({ id, userId, groupId, placeId, timeZone }) => {
      const place = await store.get(places, groupId ?? userId, placeId);
      if (place?.timeZone === timeZone) return;
      await store.update(expectations, userId, id, (current) =>
        current && place ? rescheduled(current, { timeZone: place.timeZone }, clock.now()) : null,
      );
    }),
  );
}
