import type { Position } from '@sojourn/core/geo';
import { queryOptions } from '@tanstack/react-query';
import { api, body } from '../../api/client.ts';
import { HISTORY_KEY, NOW_KEY, PLACES_KEY, VISITS_KEY } from '../../api/keys.ts';

export type VenueChoice = { id: string } | { name: string };

/** What a stay that is named, or deleted, changes. */
export const JOURNAL_KEYS = [VISITS_KEY, NOW_KEY];

export function nearbyQuery({ lat, lon, accuracy }: Position & { accuracy?: number }, search = '') {
  const query = { lat, lon, accuracy, search: search || undefined };
  return queryOptions({
    queryKey: [...HISTORY_KEY, 'venues', query],
    queryFn: async ({ signal }) => (await body(api.GET('/api/v1/venues/nearby', { params: { query }, signal }))).items,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
}
