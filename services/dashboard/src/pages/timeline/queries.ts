import { isoTime } from '@sojourn/core/time';
import { type UseInfiniteQueryResult, type UseQueryResult, useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { DateTime } from 'luxon';
import { api, body, type Schemas } from '../../api/client.ts';
import { HISTORY_KEY, VISITS_KEY } from '../../api/keys.ts';
import { itemsOf, pagedOptions } from '../../api/paged.ts';
import { deliveryPollMs } from '../destinations/delivery-words.ts';

export type Visit = Schemas['Visit'];
export type VisitFilter = { day: string } | { search: string };
export type Day = Schemas['Timeline'];
export type Item = Day['items'][number];

const PAGE_LENGTH = 50;

function pollMs(visits: Visit[]): number {
  return deliveryPollMs(visits.flatMap(({ deliveries }) => deliveries));
}

/** The latest first. */
export function useSearch(search: string, enabled: boolean): UseInfiniteQueryResult<Visit[]> {
  return useInfiniteQuery({
    ...pagedOptions([...VISITS_KEY, 'search', search], (cursor, signal) =>
      body(api.GET('/api/v1/visits', { params: { query: { search, cursor, limit: PAGE_LENGTH } }, signal })),
    ),
    refetchInterval: ({ state }) => pollMs(itemsOf(state.data)),
    enabled,
  });
}

export function useDay(day: DateTime<true>, enabled: boolean): UseQueryResult<Day> {
  const query = { day: day.toISODate(), timeZone: day.zoneName };
  return useQuery({
    queryKey: [...VISITS_KEY, 'day', query],
    queryFn: ({ signal }) => body(api.GET('/api/v1/timeline', { params: { query }, signal })),
    refetchInterval: ({ state }) =>
      pollMs(state.data?.items.flatMap((item) => (item.kind === 'visit' ? item.visit : [])) ?? []),
    // Not kept, or it would show for a moment what a new private place or an erasure has since hidden.
    gcTime: 0,
    enabled,
  });
}

export type Track = { items: Schemas['Fix'][]; total: number };

/** The day in every zone that was visited on it. The browser's counts too, so that no fix falls between two days. */
function rangeOf(day: DateTime<true>, zones: string[]): { from: string; to: string } {
  const starts = [day, ...zones.map((zone) => DateTime.fromISO(day.toISODate(), { zone }))];
  const edges = starts.flatMap((start) => [start.toMillis(), start.plus({ days: 1 }).toMillis()]);
  return { from: isoTime(Math.min(...edges)), to: isoTime(Math.max(...edges)) };
}

export function useTrack(day: DateTime<true>, zones: string[], enabled: boolean): UseQueryResult<Track> {
  const range = rangeOf(day, zones);
  return useQuery({
    queryKey: [...HISTORY_KEY, 'day', range],
    queryFn: ({ signal }) => body(api.GET('/api/v1/history/fixes', { params: { query: range }, signal })),
    refetchInterval: Date.parse(range.to) > Date.now() && 30_000,
    enabled,
  });
}
