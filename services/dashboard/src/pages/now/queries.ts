import { HOUR } from '@sojourn/core/time';
import { queryOptions } from '@tanstack/react-query';
import { api, body } from '../../api/client.ts';
import { DESTINATIONS_KEY, HISTORY_KEY, NOW_KEY } from '../../api/keys.ts';
import { readLatestFixes } from '../places/queries.ts';

/**
 * Polled rather than pushed, which works however the services are deployed. TanStack Query stops while the tab is
 * hidden.
 */
const FAST_POLL_MS = 2000;
const SLOW_POLL_MS = 10_000;
const RECENT_CHECKINS = 4;
const MAX_NOTICES = 5;
const TRAIL_MS = 2 * HOUR;
const MAX_TRAIL_FIXES = 300;

export const nowQuery = queryOptions({
  queryKey: [...NOW_KEY, 'whereabouts'],
  queryFn: () => body(api.GET('/api/v1/now')),
  refetchInterval: FAST_POLL_MS,
});

export const questionsQuery = queryOptions({
  queryKey: [...NOW_KEY, 'questions'],
  queryFn: async () => (await body(api.GET('/api/v1/questions'))).items,
  refetchInterval: FAST_POLL_MS,
});

/** The latest check-ins, or until there is one, the latest trial. */
export const recentQuery = queryOptions({
  queryKey: [...NOW_KEY, 'recent'],
  async queryFn() {
    const params = { query: { limit: RECENT_CHECKINS } };
    const { items } = await body(api.GET('/api/v1/checkins', { params }));
    if (items.length > 0) return items;
    const visits = await body(api.GET('/api/v1/visits', { params }));
    return visits.items.filter(({ origin }) => origin === 'trial').slice(0, 1);
  },
  refetchInterval: SLOW_POLL_MS,
});

export const noticesQuery = queryOptions({
  queryKey: [...NOW_KEY, 'notices'],
  queryFn: async () => (await body(api.GET('/api/v1/notices', { params: { query: { limit: MAX_NOTICES } } }))).items,
  refetchInterval: SLOW_POLL_MS,
});

export const anyFailingQuery = queryOptions({
  queryKey: [...DESTINATIONS_KEY, 'any-failing'],
  queryFn: async () => (await body(api.GET('/api/v1/destinations'))).items.some(({ failing }) => failing),
  refetchInterval: 5000,
});

/** Phones and polled sources alike. */
export const sendersQuery = queryOptions({
  queryKey: [...NOW_KEY, 'senders'],
  async queryFn() {
    const [devices, sources] = await Promise.all([body(api.GET('/api/v1/devices')), body(api.GET('/api/v1/sources'))]);
    return [
      ...devices.items.map(({ id, name, lastFixAt }) => ({ id, name, lastFixAt, isPolled: false })),
      ...sources.items.map(({ id, name }) => ({ id, name, lastFixAt: null, isPolled: true })),
    ];
  },
  refetchInterval: SLOW_POLL_MS,
});

export const trailQuery = queryOptions({
  queryKey: [...HISTORY_KEY, 'trail'],
  queryFn: () => readLatestFixes(TRAIL_MS, MAX_TRAIL_FIXES),
  refetchInterval: SLOW_POLL_MS,
});
