import { queryOptions } from '@tanstack/react-query';
import { api, body, type Schemas } from '../../api/client.ts';
import { queryClient } from '../../api/query-client.ts';

export type Destination = Schemas['Destination'];
export type Kind = Schemas['DestinationKind'];

export const DESTINATIONS_KEY = ['destinations'];
export const DELIVERIES_KEY = ['deliveries'];
export const VISITS_KEY = ['visits'];

export const kindsQuery = queryOptions({
  queryKey: ['destination-kinds'],
  queryFn: () => body(api.GET('/api/v1/destination-kinds')),
  staleTime: 60_000,
});

export const destinationsQuery = queryOptions({
  queryKey: DESTINATIONS_KEY,
  queryFn: () => body(api.GET('/api/v1/destinations')),
});

export const placesQuery = queryOptions({ queryKey: ['places'], queryFn: () => body(api.GET('/api/v1/places')) });

export const nightsQuery = queryOptions({
  queryKey: ['nights'],
  queryFn: () => body(api.GET('/api/v1/history/nights')),
});

type Changes = Partial<
  Pick<
    Destination,
    'name' | 'enabled' | 'sendsCheckins' | 'sendsNotices' | 'markedSeenByOthers' | 'template' | 'dailyCap'
  > &
    Pick<Destination, 'optedInPlaces' | 'excludedPlaces'>
> & { settings?: Record<string, string | number | boolean | null> };

export async function changeDestination(id: string, changes: Changes): Promise<void> {
  await body(api.PATCH('/api/v1/destinations/{id}', { params: { path: { id } }, body: changes }));
  await queryClient.invalidateQueries({ queryKey: DESTINATIONS_KEY });
}

export function getsPlace({ seenByOthers, optedInPlaces, excludedPlaces }: Destination, placeId: string): boolean {
  return !excludedPlaces.includes(placeId) && (!seenByOthers || optedInPlaces.includes(placeId));
}

/** The lists are replaced whole, so they are read afresh, one switch at a time: a stale one could opt a place back in. */
let lastSwitch: Promise<unknown> = Promise.resolve();

export function switchPlace(id: string, placeId: string, on: boolean): Promise<void> {
  const run = async (): Promise<void> => {
    const found = await body(api.GET('/api/v1/destinations/{id}', { params: { path: { id } } }));
    const listed = (ids: string[], isIn: boolean): string[] =>
      ids.filter((other) => other !== placeId).concat(isIn ? [placeId] : []);
    await changeDestination(id, {
      optedInPlaces: listed(found.optedInPlaces, on && found.seenByOthers),
      excludedPlaces: listed(found.excludedPlaces, !on),
    });
  };
  const done = lastSwitch.then(run, run);
  lastSwitch = done;
  return done;
}
