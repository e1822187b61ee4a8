import { Group, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ComponentProps, ReactNode } from 'react';
import { DESTINATIONS_KEY } from '../../../api/keys.ts';
import { useAction } from '../../../ui/action.ts';
import { DialogButton, DialogForm } from '../../../ui/dialog.tsx';
import type { Fields } from '../../../ui/form.tsx';
import { kindsQuery } from '../../destinations/queries.ts';
import { saveVenue, VenueFields } from '../../destinations/venues.tsx';
import type { Destination } from '../audience.tsx';
import type { Place } from '../modes.ts';

function VenueForm({ close, ...props }: ComponentProps<typeof VenueFields> & { close: () => void }): ReactNode {
  const action = useAction((fields: Fields) => saveVenue(props, fields), {
    refreshes: [DESTINATIONS_KEY],
    onDone: close,
  });
  return (
    <DialogForm action={action} submit="Save venue" close={close}>
      <VenueFields {...props} />
    </DialogForm>
  );
}

/** Which of a destination's own venues the place is, where its kind has any. */
export function Venue({ destination, place }: { destination: Destination; place: Place | undefined }): ReactNode {
  const kind = useQuery(kindsQuery).data?.items.find((each) => each.kind === destination.kind);
  if (!kind || kind.venues === 'none') return null;
  const venue = place && destination.venues[place.id];
  const lack = kind.venues === 'required' ? 'Nothing is posted until it has a venue.' : 'It has no venue.';
  return (
    <Group justify="space-between" wrap="nowrap" pl={50} mt={4}>
      <Text size="xs" miw={0}>
        {venue ? `Venue: ${venue.name}` : `${lack}${place ? '' : ' Save the place, then choose one.'}`}
      </Text>
      {place && (
        <DialogButton
          size="compact-sm"
          label={venue ? 'Change venue' : 'Choose venue'}
          title={`Venue on ${kind.title}`}
        >
          {(close) => <VenueForm {...{ destination, kind, place, close }} />}
        </DialogButton>
      )}
    </Group>
  );
}
