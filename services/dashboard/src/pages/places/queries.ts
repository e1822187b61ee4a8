import { DAY } from '@sojourn/core/time';
import { queryOptions } from '@tanstack/react-query';
import { api, body, type Schemas } from '../../api/client.ts';
import { DESTINATIONS_KEY, HISTORY_KEY, PLACES_KEY, VISITS_KEY } from '../../api/keys.ts';
import type { Place } from './modes.ts';

const RECENT_DAYS = 14;
const MAX_RECENT_FIXES = 10_000;

function privateAreas(places: Place[]): string {
  const hiding = places.filter(({ mode }) => mode === 'private');
  return JSON.stringify(hiding.map(({ lat, lon, radius, polygon }) => [lat, lon, radius, polygon]));
}

export const placesQuery = queryOptions({
  queryKey: [...PLACES_KEY, 'by-name'],
  async queryFn({ client, queryKey }): Promise<Place[]> {
    const { items } = await body(api.GET('/api/v1/places'));
    const before = client.getQueryData<Place[]>(queryKey);
    // A reset, unlike a refetch, takes the positions off every map at once.
    if (before && privateAreas(before) !== privateAreas(items)) {
      for (const queryKey of [HISTORY_KEY, VISITS_KEY]) void client.resetQueries({ queryKey });
    }
    return items;
  },
});

export const suggestionsQuery = queryOptions({
  queryKey: [...PLACES_KEY, 'suggestions'],
  queryFn: async () => (await body(api.GET('/api/v1/suggestions'))).items,
});

export const checkinDestinationsQuery = queryOptions({
  queryKey: [...DESTINATIONS_KEY, 'of-checkins'],
  queryFn: async () => (await body(api.GET('/api/v1/destinations'))).items.filter((each) => each.sendsCheckins),
});

export const nightsQuery = queryOptions({
  queryKey: [...HISTORY_KEY, 'nights'],
  queryFn: async () => (await body(api.GET('/api/v1/history/nights'))).items,
});

export async function readLatestFixes(spanMs: number, limit: number): Promise<Schemas['Fix'][]> {
  const query = { from: new Date(Date.now() - spanMs).toISOString(), to: new Date().toISOString(), limit };
  return (await body(api.GET('/api/v1/history/fixes', { params: { query } }))).items;
}

export const recentFixesQuery = queryOptions({
  queryKey: [...HISTORY_KEY, 'recent'],
  queryFn: () => readLatestFixes(RECENT_DAYS * DAY, MAX_RECENT_FIXES),
  refetchOnWindowFocus: false,
  structuralSharing: false,
});
