import { queryOptions } from '@tanstack/react-query';
import { api, body } from '../../api/client.ts';
import * as lists from '../destinations/queries.ts';

const DAY_MS = 86_400_000;
const RECENT_DAYS = 14;
const MOST_RECENT_FIXES = 10_000;

/** Everything that is worked out from the places has a key beneath this one. */
export const PLACES_KEY = lists.placesQuery.queryKey;

export const placesQuery = queryOptions({ ...lists.placesQuery, select: ({ items }) => items });

export const nightsQuery = queryOptions({ ...lists.nightsQuery, select: ({ items }) => items });

/** Those that take check-ins. */
export const destinationsQuery = queryOptions({
  ...lists.destinationsQuery,
  select: ({ items }) => items.filter(({ sendsCheckins }) => sendsCheckins),
});

export const suggestionsQuery = queryOptions({
  queryKey: [...PLACES_KEY, 'suggestions'],
  queryFn: async () => (await body(api.GET('/api/v1/suggestions'))).items,
});

export const recentFixesQuery = queryOptions({
  queryKey: ['history', 'recent'],
  async queryFn() {
    const [from, to] = [new Date(Date.now() - RECENT_DAYS * DAY_MS).toISOString(), new Date().toISOString()];
    const query = { from, to, limit: MOST_RECENT_FIXES };
    return (await body(api.GET('/api/v1/history/fixes', { params: { query } }))).items;
  },
  refetchOnWindowFocus: false,
  structuralSharing: false,
});
