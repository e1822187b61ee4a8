import { Alert } from '@mantine/core';
import { metresOutside, type Shape } from '@sojourn/core/geo';
import { IconMoon } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { changedFields } from '../../api/changes.ts';
import { api, body, type Schemas } from '../../api/client.ts';
import type { Area } from '../../map/types.ts';

export type Destination = Schemas['Destination'];

/** A check-in at a place also reveals a night spent this close to its edge. */
const NEXT_DOOR_METRES = 25;

/**
 * Whether a place's check-ins go to the destination. One that others see gets only opted-in places, and any other gets
 * all that are not excluded.
 */
export function receivesPlace({ excludedPlaces, optedInPlaces, seenByOthers }: Destination, placeId = ''): boolean {
  return !excludedPlaces.includes(placeId) && (!seenByOthers || optedInPlaces.includes(placeId));
}

export async function setReceivesPlaces(destinationId: string, placeIds: string[], isOn: boolean): Promise<void> {
  const params = { path: { id: destinationId } };
  // The PATCH replaces a list whole, so start from the server's current ones.
  const destination = await body(api.GET('/api/v1/destinations/{id}', { params }));
  const changed = new Set(placeIds);
  const listed = (ids: string[], isIn: boolean): string[] => [
    ...ids.filter((id) => !changed.has(id)),
    ...(isIn ? placeIds : []),
  ];
  const lists = changedFields(destination, {
    optedInPlaces: listed(destination.optedInPlaces, isOn && destination.seenByOthers),
    excludedPlaces: listed(destination.excludedPlaces, !isOn),
  });
  if (Object.keys(lists).length > 0) await body(api.PATCH('/api/v1/destinations/{id}', { params, body: lists }));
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
