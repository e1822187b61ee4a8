import { isoTime } from '@sojourn/core/time';
import { type UseInfiniteQueryResult, type UseQueryResult, useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { DateTime } from 'luxon';
import { api, body, type Schemas } from '../../api/client.ts';
import { HISTORY_KEY, VISITS_KEY } from '../../api/keys.ts';
import { itemsOf, pagedOptions } from '../../api/paged.ts';
import { deliveryPollMs } from '../destinations/delivery-words.ts';

export type Visit = Schemas['Visit'];
export type VisitFilter = { day: string } | { search: string };

const PAGE_LENGTH = 50;

/** The latest first. */
export function useVisits(filter: VisitFilter): UseInfiniteQueryResult<Visit[]> {
  const limit = 'search' in filter ? PAGE_LENGTH : 500;
  return useInfiniteQuery({
    ...pagedOptions([...VISITS_KEY, 'pages', filter], (cursor, signal) =>
      body(api.GET('/api/v1/visits', { params: { query: { ...filter, cursor, limit } }, signal })),
    ),
    refetchInterval: ({ state }) => deliveryPollMs(itemsOf(state.data).flatMap(({ deliveries }) => deliveries)),
  });
}

export type Track = { items: Schemas['Fix'][]; total: number };

/** The day in every zone that was visited on it. The browser's counts too, so that no fix falls between two days. */
function rangeOf(day: DateTime<true>, visits: Visit[]): { from: string; to: string } {
  const starts = [day, ...visits.map(({ place }) => DateTime.fromISO(day.toISODate(), { zone: place.timeZone }))];
  const edges = starts.flatMap((start) => [start.toMillis(), start.plus({ days: 1 }).toMillis()]);
  return { from: isoTime(Math.min(...edges)), to: isoTime(Math.max(...edges)) };
}

export function useTrack(day: DateTime<true>, visits: Visit[] | undefined, enabled: boolean): UseQueryResult<Track> {
  const range = rangeOf(day, visits ?? []);
  return useQuery({
    queryKey: [...HISTORY_KEY, 'day', range],
    queryFn: ({ signal }) => body(api.GET('/api/v1/history/fixes', { params: { query: range }, signal })),
    refetchInterval: Date.parse(range.to) > Date.now() && 30_000,
    enabled,
  });
}
