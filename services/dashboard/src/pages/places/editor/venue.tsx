import { Button, Group, Stack, Text, TextInput } from '@mantine/core';
import { distanceMetres } from '@sojourn/core/geometry';
import { IconBuildingStore } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { api, body } from '../../../api/client.ts';
import { formatDistance } from '../../../format/amounts.ts';
import { useAction } from '../../../ui/action.ts';
import { DialogButton } from '../../../ui/dialog.tsx';
import { Form, Problem } from '../../../ui/form.tsx';
import { Row, Rows } from '../../../ui/panel.tsx';
import { Empty, Loaded } from '../../../ui/states.tsx';
import type { Destination } from '../audience.tsx';
import type { Place } from '../modes.ts';
import { DESTINATIONS_KEY, kindsQuery } from '../queries.ts';

interface VenueProps {
  destination: Destination;
  place: Place;
}

interface Chosen {
  id: string;
  name: string;
}

function VenueSearch({ destination, place, choose }: VenueProps & { choose: (venue: Chosen) => void }): ReactNode {
  const [query, setQuery] = useState(place.name);
  const params = { path: { id: destination.id }, query: { placeId: place.id, query } };
  const venues = useQuery({
    queryKey: ['venues', params],
    queryFn: () => body(api.GET('/api/v1/destinations/{id}/venues', { params })),
    staleTime: Number.POSITIVE_INFINITY,
  });
  return (
    <>
      <Form action={{ mutate: (fields) => setQuery(fields.text('query')), error: null, isPending: false }}>
        <Group align="end" gap="xs">
          <TextInput label="Venue name" name="query" defaultValue={query} required flex={1} />
          <Button type="submit">Search</Button>
        </Group>
      </Form>
      <Loaded query={venues}>
        {({ items }) => (
          <>
            {items.length === 0 && <Empty icon={IconBuildingStore} title="No venue nearby has that name" />}
            <Rows>
              {items.map(({ id, name, address, ...position }) => (
                <Row
                  key={id}
                  icon={IconBuildingStore}
                  title={name}
                  detail={[`${formatDistance(distanceMetres(place, position))} away`, address]
                    .filter(Boolean)
                    .join(' · ')}
                >
                  <Button
                    variant="default"
                    flex="none"
                    aria-label={`Choose ${name}`}
                    onClick={() => choose({ id, name })}
                  >
                    Choose
                  </Button>
                </Row>
              ))}
            </Rows>
          </>
        )}
      </Loaded>
    </>
  );
}

function VenueDialog({ searches, close, ...props }: VenueProps & { searches: boolean; close: () => void }): ReactNode {
  const { destination, place } = props;
  const params = { path: { id: destination.id, placeId: place.id } };
  const route = '/api/v1/destinations/{id}/venues/{placeId}';
  const { mutate, error, isPending } = useAction(
    (venue: Chosen | null) => body(venue ? api.PUT(route, { params, body: venue }) : api.DELETE(route, { params })),
    { refreshes: [DESTINATIONS_KEY], onDone: close },
  );
  return (
    <Stack>
      {error && <Problem>{error.message}</Problem>}
      {searches ? (
        <VenueSearch {...props} choose={mutate} />
      ) : (
        <Form
          action={{
            mutate: (fields) => mutate({ id: fields.text('id').trim(), name: place.name }),
            error: null,
            isPending,
          }}
        >
          <TextInput label="Venue id" name="id" required defaultValue={destination.venues[place.id]?.id} />
          <Button type="submit">Use this venue</Button>
        </Form>
      )}
      {destination.venues[place.id] && (
        <Button variant="default" onClick={() => mutate(null)}>
          Forget the venue
        </Button>
      )}
    </Stack>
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
          {(close) => <VenueDialog {...{ destination, place, close }} searches={kind.searchesVenues} />}
        </DialogButton>
      )}
    </Group>
  );
}
