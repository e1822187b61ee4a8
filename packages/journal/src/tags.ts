import type { User } from '@sojourn/accounts';
import { places } from '@sojourn/places';
import { distinctTags, type Store } from '@sojourn/store';
import { PrivacyMask } from '@sojourn/tracking';
import { ownVenues } from '@sojourn/venues';
import { visits } from './tables.ts';

const TAGGED = { where: { tagKeys: { ne: null } } };

/** The present tags of the user's places and venues, by their ids. */
export async function tagsByPlace(store: Store, userId: string): Promise<Map<string, string[]>> {
  const tagged = await Promise.all([store.values(places, userId, TAGGED), store.values(ownVenues, userId, TAGGED)]);
  return new Map(tagged.flat().map(({ id, tags = [] }) => [id, tags]));
}

/** Every tag in use, in order, but none that only something hidden by a private place has. */
export async function listTags(store: Store, user: User): Promise<string[]> {
  const [mask, taggedPlaces, venues] = await Promise.all([
    PrivacyMask.forQueries(store, user),
    store.values(places, user.id, TAGGED),
    store.values(ownVenues, user.id, TAGGED),
  ]);
  const shown = [...taggedPlaces, ...venues.filter((venue) => !mask.hidesStay(venue))];
  const found = new Set(shown.flatMap(({ tags = [] }) => tags));
  for await (const rows of store.pages(visits, user.id, { orderBy: 'tagKeys' })) {
    for (const { value } of rows) if (!mask.hidesVisit(value)) for (const tag of value.tags ?? []) found.add(tag);
  }
  return distinctTags([...found]).sort(new Intl.Collator('en', { numeric: true }).compare);
}
