import { queryOptions } from '@tanstack/react-query';
import { api, body, type Schemas } from '../../api/client.ts';
import { inTurn } from '../../api/in-turn.ts';
import { DELIVERIES_KEY, DESTINATIONS_KEY, NOTICES_KEY } from '../../api/keys.ts';
import { queryClient } from '../../api/query-client.ts';
import { type Destination, setReceivesPlaces } from '../places/audience.tsx';
import { OWN, type Scope } from './scope.ts';

export type Kind = Schemas['DestinationKind'];

export const destinationsQuery = queryOptions({
  queryKey: DESTINATIONS_KEY,
  queryFn: () => body(api.GET('/api/v1/destinations')),
});

/** Polled, as a recipient may confirm, or a server go down or come back, while a page is open. */
export function liveDestinationsQuery({ api, groupId }: Scope) {
  return queryOptions({
    queryKey: groupId ? [...DESTINATIONS_KEY, 'of-group', groupId] : DESTINATIONS_KEY,
    queryFn: () => body(api.GET('/api/v1/destinations')),
    refetchInterval: 5000,
  });
}

export const kindsQuery = queryOptions({
  queryKey: ['destination-kinds'],
  queryFn: () => body(api.GET('/api/v1/destination-kinds')),
  staleTime: 60_000,
});

type Preference =
  | 'name'
  | 'enabled'
  | 'sendsCheckins'
  | 'sendsNotices'
  | 'sendsVenues'
  | 'sendsDepartures'
  | 'markedSeenByOthers'
  | 'template'
  | 'dailyCap';
export type Changes = Partial<Pick<Destination, Preference>> & {
  settings?: Record<string, string | number | boolean | null>;
};

/** What mending a destination changes. */
export const MENDED_KEYS = [DESTINATIONS_KEY, DELIVERIES_KEY, NOTICES_KEY];

export async function changeDestination(id: string, changes: Changes, { api } = OWN): Promise<Destination> {
  const saved = await body(api.PATCH('/api/v1/destinations/{id}', { params: { path: { id } }, body: changes }));
  await Promise.all(MENDED_KEYS.map((queryKey) => queryClient.invalidateQueries({ queryKey })));
  return saved;
}

export async function switchPlace(id: string, placeId: string, on: boolean): Promise<void> {
  await inTurn(() => setReceivesPlaces(id, [placeId], on));
  await queryClient.invalidateQueries({ queryKey: DESTINATIONS_KEY });
}
