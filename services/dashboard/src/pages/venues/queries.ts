import type { Position } from '@sojourn/core/geo';
import { api, body } from '../../api/client.ts';
import { NOW_KEY, VISITS_KEY } from '../../api/keys.ts';
import type { Guess } from './words.ts';

export type Around = Position & { accuracy?: number };
export type VenueChoice = { id: string } | { name: string };

/** What a stay that is named, or deleted, changes. */
export const JOURNAL_KEYS = [VISITS_KEY, NOW_KEY];

export async function readNearby(around: Around, search?: string): Promise<Guess[]> {
  const query = { lat: around.lat, lon: around.lon, accuracy: around.accuracy, search };
  return (await body(api.GET('/api/v1/venues/nearby', { params: { query } }))).items;
}
