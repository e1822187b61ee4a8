import { skipToken, type UseQueryResult, useQuery } from '@tanstack/react-query';
import { api, body, type Schemas } from '../../api/client.ts';
import { VISITS_KEY } from '../../api/keys.ts';
import type { paths } from '../../api/schema.d.ts';
import type { Range } from './range.ts';

export type TimeQuery = NonNullable<paths['/api/v1/reports/time']['get']['parameters']['query']>;
export type Grouping = NonNullable<TimeQuery['by']>;

/** Without `read`, it waits. */
function useReport<Data>(key: unknown[], read?: (signal: AbortSignal) => Promise<Data>): UseQueryResult<Data> {
  return useQuery({
    queryKey: [...VISITS_KEY, 'report', ...key],
    queryFn: read ? ({ signal }) => read(signal) : skipToken,
    // Not kept, or it would show for a moment what a new private place or an erasure has since hidden.
    gcTime: 0,
  });
}

export function useTimeReport(query: TimeQuery): UseQueryResult<Schemas['TimeReport']> {
  return useReport(['time', query], (signal) => body(api.GET('/api/v1/reports/time', { params: { query }, signal })));
}

export function useDaysReport(query: Range): UseQueryResult<Schemas['DaysReport']> {
  return useReport(['days', query], (signal) => body(api.GET('/api/v1/reports/days', { params: { query }, signal })));
}

export function useTownsReport(query: Range): UseQueryResult<Schemas['TownsReport']> {
  return useReport(['towns', query], (signal) => body(api.GET('/api/v1/reports/towns', { params: { query }, signal })));
}

export function usePlacesReport(query: Range): UseQueryResult<Schemas['PlacesReport']> {
  return useReport(['places', query], (signal) =>
    body(api.GET('/api/v1/reports/places', { params: { query }, signal })),
  );
}

export function useDistanceReport(query: Range): UseQueryResult<Schemas['DistanceReport']> {
  return useReport(['distance', query], (signal) =>
    body(api.GET('/api/v1/reports/distance', { params: { query }, signal })),
  );
}

export function usePlaceReport(id: string | undefined): UseQueryResult<Schemas['PlaceReport']> {
  return useReport(
    ['place', id],
    id ? (signal) => body(api.GET('/api/v1/reports/places/{id}', { params: { path: { id } }, signal })) : undefined,
  );
}
