import { Alert } from '@mantine/core';
import { metresOutside } from '@sojourn/core/geo/geometry';
import type { Shape } from '@sojourn/core/geo/place';
import { IconMoon } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import type { Area } from '../../map/types.ts';

export type Destination = Schemas['Destination'];

/** A bed this near the edge is given away as well. */
const NEXT_DOOR_METRES = 25;

/** What others see hears only of places that are opted in. The rest hear of all that are not excluded. */
export function hearsOf({ excludedPlaces, optedInPlaces, seenByOthers }: Destination, placeId = ''): boolean {
  return !excludedPlaces.includes(placeId) && (!seenByOthers || optedInPlaces.includes(placeId));
}

export async function setHearing(destinationId: string, placeIds: string[], hears: boolean): Promise<void> {
  const params = { path: { id: destinationId } };
  // The lists are replaced whole, so they are read afresh.
  const destination = await body(api.GET('/api/v1/destinations/{id}', { params }));
  const changed = new Set(placeIds);
  const listed = (ids: string[], isIn: boolean): string[] => [
    ...ids.filter((id) => !changed.has(id)),
    ...(isIn ? placeIds : []),
  ];
  const lists = {
    optedInPlaces: listed(destination.optedInPlaces, hears && destination.seenByOthers),
    excludedPlaces: listed(destination.excludedPlaces, !hears),
  };
  await body(api.PATCH('/api/v1/destinations/{id}', { params, body: lists }));
}

export function nightsIn(area: Area, nights: Area[] = []): number {
  return nights.filter((night) => metresOutside(area as Shape, night) <= NEXT_DOOR_METRES).length;
}

export function NightWarning({ children }: { children: ReactNode }): ReactNode {
  return (
    <Alert color="red" p="sm" icon={<IconMoon aria-hidden />} title="Others could learn where you sleep">
      {children}
    </Alert>
  );
}
