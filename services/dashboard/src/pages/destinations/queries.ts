import { queryOptions } from '@tanstack/react-query';
import { api, body, type Schemas } from '../../api/client.ts';
import { queryClient } from '../../api/query-client.ts';
import { type Destination, setHearing } from '../places/audience.tsx';
import { DESTINATIONS_KEY } from '../places/queries.ts';

export type Kind = Schemas['DestinationKind'];

export const DELIVERIES_KEY = ['deliveries'];
export const VISITS_KEY = ['visits'];

export const destinationsQuery = queryOptions({
  queryKey: DESTINATIONS_KEY,
  queryFn: () => body(api.GET('/api/v1/destinations')),
});

type Preference =
  'name' | 'enabled' | 'sendsCheckins' | 'sendsNotices' | 'markedSeenByOthers' | 'template' | 'dailyCap';
type Changes = Partial<Pick<Destination, Preference>> & { settings?: Record<string, string | number | boolean | null> };

export async function changeDestination(id: string, changes: Changes): Promise<void> {
  await body(api.PATCH('/api/v1/destinations/{id}', { params: { path: { id } }, body: changes }));
  await queryClient.invalidateQueries({ queryKey: DESTINATIONS_KEY });
}

let lastSwitch: Promise<unknown> = Promise.resolve();

/** One at a time: the lists are replaced whole, so two at once could opt a place back in. */
export function switchPlace(id: string, placeId: string, on: boolean): Promise<void> {
  const run = (): Promise<void> => setHearing(id, [placeId], on);
  const done = lastSwitch.then(run, run);
  lastSwitch = done;
  return done.then(() => queryClient.invalidateQueries({ queryKey: DESTINATIONS_KEY }));
}
