import { places } from '@sojourn/places';
import { ownVenues } from '@sojourn/venues';
import { visits } from '../tables.ts';
import type { Selection } from './selection.ts';

export interface NamedPlace {
  id: string;
  kind: 'place' | 'venue';
  name: string;
  lat: number;
  lon: number;
  credit?: string;
}

/** Places and venues as they are now, and deleted ones as their latest visit has them. */
export async function namePlaces({ store, mask, ever }: Selection, ids: string[]): Promise<Map<string, NamedPlace>> {
  const named = new Map<string, NamedPlace>();
  const missing = (): string[] => ids.filter((id) => !named.has(id));
  const by: ('id' | 'name' | 'lat' | 'lon')[] = ['id', 'name', 'lat', 'lon'];
  for (const { id, name, lat, lon } of await store.groups(places, mask.user.id, { where: { id: { in: ids } }, by })) {
    named.set(id, { id, kind: 'place', name, lat, lon });
  }
  for (const { id, name, lat, lon, credit } of await store.groups(ownVenues, mask.user.id, {
    where: { id: { in: missing() } },
    by: [...by, 'credit'],
  })) {
    named.set(id, { id, kind: 'venue', name, lat, lon, credit: credit ?? undefined });
  }
  const past = await store.groups(visits, mask.user.id, {
    where: { ...ever, placeId: { in: missing() } },
    by: ['place'],
    figures: { latest: ['max', 'arrivedAt'] },
  });
  for (const { place } of past.sort((a, b) => Number(a.latest) - Number(b.latest))) {
    const { id, kind = 'place', name, lat, lon, credit } = place;
    named.set(id, { id, kind, name, lat, lon, credit });
  }
  return named;
}
