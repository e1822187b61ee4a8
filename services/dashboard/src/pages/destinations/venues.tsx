import { Checkbox, Radio, Stack, Text, TextInput } from '@mantine/core';
import { useDebouncedState } from '@mantine/hooks';
import { IconSearch } from '@tabler/icons-react';
import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { DESTINATIONS_KEY, PLACES_KEY } from '../../api/keys.ts';
import { formatCount } from '../../format/amounts.ts';
import { useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { notify } from '../../ui/notify.ts';
import { Empty, Loaded } from '../../ui/states.tsx';
import { addedWords } from '../places/added-words.ts';
import type { Destination } from '../places/audience.tsx';
import { placesQuery } from '../places/queries.ts';
import { TakeoverNote } from '../places/takeover-note.tsx';
import type { Kind } from './queries.ts';

type Venue = Schemas['Venue'];

interface Props {
  destination: Destination;
  kind: Kind;
  /** Or one of the user's own venues. */
  place: { id: string };
}

function useVenues(id: string, query: { placeId?: string; query?: string }): UseQueryResult<{ items: Venue[] }> {
  return useQuery({
    queryKey: ['venues', id, query],
    queryFn: () => body(api.GET('/api/v1/destinations/{id}/venues', { params: { path: { id }, query } })),
    placeholderData: keepPreviousData,
    // Each search spends the operator's quota at the destination.
    staleTime: 300_000,
  });
}

function confirmVenue(id: string, placeId: string, venue: Pick<Venue, 'id' | 'name'>): Promise<Destination> {
  const request = { params: { path: { id, placeId } }, body: { id: venue.id, name: venue.name } };
  return body(api.PUT('/api/v1/destinations/{id}/venues/{placeId}', request));
}

export async function saveVenue({ destination: { id }, kind, place }: Props, { text }: Fields): Promise<unknown> {
  const given = text('venue').trim();
  if (given) return confirmVenue(id, place.id, kind.searchesVenues ? JSON.parse(given) : { id: given, name: given });
  if (kind.venues === 'required') throw new Error('Choose the venue first.');
  return body(
    api.DELETE('/api/v1/destinations/{id}/venues/{placeId}', { params: { path: { id, placeId: place.id } } }),
  );
}

function VenueSearch({ destination, place }: Props): ReactNode {
  const [search, setSearch] = useDebouncedState('', 500);
  const query = useVenues(destination.id, { placeId: place.id, query: search.trim() || undefined });
  const confirmed = destination.venues[place.id];
  const choiceOf = ({ id, name }: Pick<Venue, 'id' | 'name'>): string => JSON.stringify({ id, name });
  return (
    <Radio.Group label="Which venue is it?" name="venue" defaultValue={confirmed && choiceOf(confirmed)}>
      <Stack gap="sm">
        <TextInput
          type="search"
          aria-label="Search venues nearby"
          placeholder="Search nearby by another name"
          maxLength={200}
          leftSection={<IconSearch size={18} aria-hidden />}
          onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
          onChange={({ target }) => setSearch(target.value)}
        />
        {confirmed && <Radio value={choiceOf(confirmed)} label={confirmed.name} description="Confirmed earlier" />}
        <Loaded query={query}>
          {({ items }) =>
            items.length === 0 ? (
              <Text size="sm">No venue of that name is nearby.</Text>
            ) : (
              items
                .filter(({ id }) => id !== confirmed?.id)
                .map((venue) => (
                  <Radio key={venue.id} value={choiceOf(venue)} label={venue.name} description={venue.address} />
                ))
            )
          }
        </Loaded>
      </Stack>
    </Radio.Group>
  );
}

/** Read by `saveVenue`. */
export function VenueFields(props: Props): ReactNode {
  if (props.kind.searchesVenues) return <VenueSearch {...props} />;
  return (
    <TextInput
      name="venue"
      label="The place’s id there"
      placeholder="Optional"
      description="With it, posts are tagged with the place."
      defaultValue={props.destination.venues[props.place.id]?.id}
    />
  );
}

export function MostVisited({ destination, close }: { destination: Destination; close: () => void }): ReactNode {
  const query = useVenues(destination.id, {});
  const places = useQuery(placesQuery).data ?? [];
  const known = new Set(places.map(({ id }) => destination.venues[id]?.id));
  const offered = query.data?.items.filter(({ id }) => !known.has(id));
  const action = useAction(
    async ({ optional }: Fields) => {
      const chosen = offered?.filter(({ id }) => optional(`venue.${id}`)) ?? [];
      if (chosen.length === 0) throw new Error('Tick the venues to add.');
      let added = 0;
      for (const venue of chosen) {
        const items = [{ name: venue.name, lat: venue.lat, lon: venue.lon }];
        const [place] = (await body(api.POST('/api/v1/places/add-many', { body: { items } }))).items;
        if (!place) continue;
        await confirmVenue(destination.id, place.id, venue);
        added++;
      }
      notify(addedWords(added, chosen.length - added));
    },
    { refreshes: [PLACES_KEY, DESTINATIONS_KEY], onDone: close },
  );
  return (
    <Loaded query={{ ...query, data: offered }}>
      {(venues) =>
        venues.length === 0 ? (
          <Empty icon={IconSearch} title="No more venues to add" />
        ) : (
          <DialogForm action={action} submit="Add as places" close={close}>
            <Text size="sm">Each becomes a place with its venue confirmed. None is posted until you switch it on.</Text>
            <TakeoverNote />
            {venues.map(({ id, name, address, visits }) => (
              <Checkbox
                key={id}
                name={`venue.${id}`}
                label={name}
                description={[visits && formatCount(visits, 'visit'), address].filter(Boolean).join(' · ')}
              />
            ))}
          </DialogForm>
        )
      }
    </Loaded>
  );
}
