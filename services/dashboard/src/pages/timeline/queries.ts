import { type UseInfiniteQueryResult, type UseQueryResult, useInfiniteQuery, useQuery } from '@tanstack/react-query';
import type { DateTime } from 'luxon';
import { api, body, type Schemas } from '../../api/client.ts';
import { VISITS_KEY } from '../../api/keys.ts';
import { itemsOf, pagedOptions } from '../../api/paged.ts';
import { deliveryPollMs } from '../destinations/delivery-words.ts';

export type Visit = Schemas['Visit'];
export type VisitFilter = { from: string; to: string } | { search: string };

const PAGE_LENGTH = 50;

export function rangeOf(day: DateTime<true>): { from: string; to: string } {
  return { from: day.toUTC().toISO(), to: day.plus({ days: 1 }).toUTC().toISO() };
}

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

export function useTrack(day: DateTime<true>, enabled: boolean): UseQueryResult<Track> {
  const range = rangeOf(day);
  return useQuery({
    queryKey: ['history', 'day', range],
    queryFn: ({ signal }) => body(api.GET('/api/v1/history/fixes', { params: { query: range }, signal })),
    refetchInterval: Date.parse(range.to) > Date.now() && 30_000,
    enabled,
  });
}
