import { Button, Modal, Switch } from '@mantine/core';
import { IconMapPin, IconSearch } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { Schemas } from '../../api/client.ts';
import { useAction } from '../../ui/action.ts';
import { DialogButton } from '../../ui/dialog.tsx';
import { Notice } from '../../ui/notice.tsx';
import { notifyFailure } from '../../ui/notify.ts';
import { Panel, Row, Rows } from '../../ui/panel.tsx';
import { SearchField } from '../../ui/search-field.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { type Destination, receivesPlace } from '../places/audience.tsx';
import { placesQuery } from '../places/queries.ts';
import { OptIn } from './opt-in.tsx';
import { type Kind, switchPlace } from './queries.ts';
import { MostVisited } from './venues.tsx';

const PAGE_LENGTH = 12;
const MIN_PLACES_FOR_SEARCH = 8;

interface Props {
  destination: Destination;
  kind: Kind;
}

function PlaceRow({ destination, kind, place }: Props & { place: Schemas['Place'] }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const { mutate, isPending, variables } = useAction((on: boolean) => switchPlace(destination.id, place.id, on));
  const isOn = isPending ? variables : receivesPlace(destination, place.id);
  const venue = destination.venues[place.id];
  const close = (): void => setAsking(false);
  const turn = (on: boolean): void =>
    on && destination.seenByOthers ? setAsking(true) : mutate(on, { onError: notifyFailure });
  const detail = [
    place.mode === 'log' && 'Only recorded, so never sent.',
    venue && `Venue: ${venue.name}`,
    !venue && isOn && kind.venues === 'required' && 'Nothing is posted until you confirm its venue.',
  ];
  return (
    <Row icon={IconMapPin} title={place.name} detail={detail.filter(Boolean).join(' ')}>
      {isOn && kind.venues !== 'none' && (
        <Button
          variant="default"
          size="xs"
          flex="none"
          aria-label={`Venue of ${place.name}`}
          onClick={() => turn(true)}
        >
          Venue
        </Button>
      )}
      <Switch aria-label={`Send ${place.name}`} checked={isOn} onChange={({ target }) => turn(target.checked)} />
      <Modal opened={isAsking} onClose={close} title={`Send ${place.name} to ${destination.name}?`}>
        <OptIn {...{ destination, kind, place, close }} />
      </Modal>
    </Row>
  );
}

function PlaceList({ places, ...props }: Props & { places: Schemas['Place'][] }): ReactNode {
  const [search, setSearch] = useState('');
  const [length, setLength] = useState(PAGE_LENGTH);
  // Places that differ from the default come first. The order is fixed on mount, so that no row jumps when it is
  // switched.
  const [first] = useState(
    () => new Set(props.destination[props.destination.seenByOthers ? 'optedInPlaces' : 'excludedPlaces']),
  );
  const found = places
    .filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()))
    .sort((a, b) => Number(first.has(b.id)) - Number(first.has(a.id)));
  return (
    <>
      {places.length >= MIN_PLACES_FOR_SEARCH && <SearchField label="Find a place" onChange={setSearch} />}
      {found.length === 0 && <Empty icon={IconSearch} title="No place matches" />}
      <Rows>
        {found.slice(0, length).map((place) => (
          <PlaceRow key={place.id} {...props} place={place} />
        ))}
      </Rows>
      {found.length > length && (
        <Button variant="default" onClick={() => setLength(length + PAGE_LENGTH)}>
          Show more
        </Button>
      )}
    </>
  );
}

export function Places({ destination, kind }: Props): ReactNode {
  const query = useQuery({ ...placesQuery, select: (all) => all.filter(({ mode }) => mode !== 'private') });
  const offer = kind.searchesVenues && destination.status === 'ready' && (
    <DialogButton size="xs" label="Add from my venues" title="Your most-visited venues">
      {(close) => <MostVisited destination={destination} close={close} />}
    </DialogButton>
  );
  const addPlace = (
    <Button component={Link} href="/places" variant="default">
      Go to Places
    </Button>
  );
  return (
    <Panel title="Places" actions={offer}>
      {!destination.sendsCheckins && <Notice>Check-ins are switched off in its settings.</Notice>}
      <Loaded query={query}>
        {(places) =>
          places.length === 0 ? (
            <Empty icon={IconMapPin} title="No places to send yet" action={addPlace} />
          ) : (
            <PlaceList {...{ destination, kind, places }} />
          )
        }
      </Loaded>
    </Panel>
  );
}
