import { skipToken, type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { DateTime } from 'luxon';
import { api, body, type Schemas } from '../../api/client.ts';
import { HISTORY_KEY, PLACES_KEY, VISITS_KEY } from '../../api/keys.ts';
import { deliveryPollMs } from '../destinations/delivery-words.ts';

export type Visit = Schemas['Visit'];
export type Day = Schemas['Timeline'];
export type Item = Day['items'][number];

export function pollMs(visits: Visit[]): number {
  return deliveryPollMs(visits.flatMap(({ deliveries }) => deliveries));
}

function isOngoing(day: Day | undefined): boolean {
  return day !== undefined && Date.parse(day.to) > Date.now();
}

export function useDay(day: DateTime<true>, enabled: boolean): UseQueryResult<Day> {
  const query = { day: day.toISODate(), timeZone: day.zoneName };
  return useQuery({
    queryKey: [...VISITS_KEY, 'day', query],
    queryFn: ({ signal }) => body(api.GET('/api/v1/timeline', { params: { query }, signal })),
    refetchInterval({ state: { data } }) {
      const visits = data?.items.flatMap((item) => (item.kind === 'visit' ? item.visit : [])) ?? [];
      return (isOngoing(data) || visits.some(({ deliveries }) => deliveries.length > 0)) && pollMs(visits);
    },
    // Not kept, or it would show for a moment what a new private place or an erasure has since hidden.
    gcTime: 0,
    enabled,
  });
}

export type Track = { items: Schemas['Fix'][]; total: number };

/** Waits for the day, which says when its midnights were. */
export function useTrack(day: Day | undefined): UseQueryResult<Track> {
  const query = day && { from: day.from, to: day.to };
  return useQuery({
    queryKey: [...HISTORY_KEY, 'day', query],
    queryFn: query ? ({ signal }) => body(api.GET('/api/v1/history/fixes', { params: { query }, signal })) : skipToken,
    refetchInterval: isOngoing(day) && 30_000,
  });
}

/** Apart from the day, which need not wait while their remedies are worked out. */
export function useNearMisses(day: Day | undefined): UseQueryResult<Schemas['NearMiss'][]> {
  const query = day && { from: day.from, to: day.to };
  return useQuery({
    queryKey: [...PLACES_KEY, 'near-misses', 'day', query],
    queryFn: query
      ? async ({ signal }) => (await body(api.GET('/api/v1/near-misses', { params: { query }, signal }))).items
      : skipToken,
    refetchInterval: isOngoing(day) && 60_000,
    gcTime: 0,
  });
}
