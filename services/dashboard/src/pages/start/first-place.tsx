import { Anchor, Button, Group, Text, TextInput } from '@mantine/core';
import { DEFAULT_DWELL_SECONDS, DEFAULT_RADIUS_METRES } from '@sojourn/core/geo';
import { type ReactNode, useMemo, useState } from 'react';
import { Link } from 'wouter';
import { api, body, type Schemas } from '../../api/client.ts';
import { PLACES_KEY } from '../../api/keys.ts';
import { formatDistance, formatDuration } from '../../format/amounts.ts';
import { MapView } from '../../map/map-view.tsx';
import { PlaceFinder } from '../../map/place-finder.tsx';
import type { Found } from '../../map/read-position.ts';
import { useAction } from '../../ui/action.ts';
import { type Fields, Form } from '../../ui/form.tsx';
import { TakeoverNote } from '../places/takeover-note.tsx';

export function FirstPlace({ places, onDone }: { places: Schemas['Place'][]; onDone: () => void }): ReactNode {
  const [spot, setSpot] = useState<Found>();
  const [name, setName] = useState('');
  const [finds, setFinds] = useState(0);
  const action = useAction(
    (_: Fields) => body(api.POST('/api/v1/places', { body: { name, lat: spot?.lat, lon: spot?.lon } })),
    { refreshes: [PLACES_KEY], onDone },
  );
  const drafts = useMemo(
    () => (spot ? [{ ...spot, id: 'new', name, radius: DEFAULT_RADIUS_METRES, emphasised: true }] : []),
    [spot, name],
  );
  const shown = useMemo(() => [...places, ...drafts], [places, drafts]);
  const find = (found: Found): void => {
    setSpot(found);
    setName(found.name ?? name);
    setFinds(finds + 1);
  };
  return (
    <>
      <PlaceFinder onFound={find} near={spot ?? places[0]} />
      <MapView
        label="Your first place"
        inset
        height="16rem"
        places={shown}
        fit={spot ? drafts : places}
        fitKey={finds}
        onClick={setSpot}
      />
      {spot ? (
        <Form action={action}>
          <Group align="flex-start" gap="xs" wrap="nowrap">
            <TextInput
              aria-label="Name"
              placeholder="Give it a name"
              flex={1}
              required
              autoFocus
              value={name}
              onChange={({ target }) => setName(target.value)}
              {...action.field('name')}
            />
            <Button type="submit" loading={action.isPending}>
              Add place
            </Button>
          </Group>
          <Text size="sm" c="dimmed">
            You are checked in after {formatDuration(DEFAULT_DWELL_SECONDS)} within{' '}
            {formatDistance(DEFAULT_RADIUS_METRES)}. You can change that later, under Places.
          </Text>
          <TakeoverNote />
        </Form>
      ) : (
        <Text size="sm" c="dimmed">
          Search, use your position, or click the map. If you have a list already, import it under{' '}
          <Anchor component={Link} href="/places" inherit>
            Places
          </Anchor>
          .
        </Text>
      )}
    </>
  );
}
