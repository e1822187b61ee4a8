import { Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client.ts';
import { useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Loading } from '../../ui/states.tsx';
import { type Destination, receivesPlace } from '../places/audience.tsx';
import { nightsQuery } from '../places/queries.ts';
import { NightsAt } from './audience.tsx';
import { Preview } from './message.tsx';
import { type Kind, switchPlace } from './queries.ts';
import { saveVenue, VenueFields } from './venues.tsx';

interface OptInProps {
  destination: Destination;
  kind: Kind;
  place: Schemas['Place'];
  close: () => void;
  /** What to do once the place is switched on, with the words for the button and a note above it. */
  next?: { submit: string; note: string; run: () => Promise<unknown> };
}

/** Who would see a place's check-ins, and what they would read, before any is sent. */
export function OptIn({ destination, kind, place, close, next }: OptInProps): ReactNode {
  const nights = useQuery(nightsQuery);
  const action = useAction(
    async (fields: Fields) => {
      if (kind.venues !== 'none') await saveVenue({ destination, kind, place }, fields);
      await switchPlace(destination.id, place.id, true);
      await next?.run();
    },
    { onDone: close },
  );
  // Wait for fresh data, so that the user cannot opt in before the warning about where they sleep could show.
  if (!nights.isFetchedAfterMount) return <Loading />;
  const submit = next?.submit ?? (receivesPlace(destination, place.id) ? 'Save' : 'Switch on');
  return (
    <DialogForm action={action} submit={submit} close={close}>
      {next && <Text size="sm">{next.note}</Text>}
      <Notice title="Who will see your check-ins there">{destination.audience}</Notice>
      <NightsAt places={[place]} />
      {kind.defaultTemplate !== null && <Preview destinationId={destination.id} placeId={place.id} />}
      {kind.venues !== 'none' && <VenueFields {...{ destination, kind, place }} />}
    </DialogForm>
  );
}
