import { Group, Text, ThemeIcon } from '@mantine/core';
import { IconEye, IconLock } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { ConfirmButton } from '../../ui/confirm.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Panel } from '../../ui/panel.tsx';
import { SavedSwitch } from '../../ui/saved-switch.tsx';
import { type Destination, NightWarning, nightsIn, receivesPlace } from '../places/audience.tsx';
import { nightsQuery, placesQuery } from '../places/queries.ts';
import { changeDestination, type Kind } from './queries.ts';

/** Says which of `places` the user has slept at lately. */
export function NightsAt({ places }: { places: Schemas['Place'][] }): ReactNode {
  const { data, error } = useQuery({ ...nightsQuery, enabled: places.length > 0 });
  if (error) return <Notice tone="warning">Sojourn could not check whether you spend nights there.</Notice>;
  const slept = places.filter((place) => nightsIn(place, data) > 0).map(({ name }) => name);
  if (slept.length === 0) return null;
  return <NightWarning>You have lately spent nights at {new Intl.ListFormat('en-GB').format(slept)}.</NightWarning>;
}

function Marking({ id, name, seenByOthers, markedSeenByOthers, sendsVenues }: Destination): ReactNode {
  const mark = (on: boolean): Promise<unknown> => changeDestination(id, { markedSeenByOthers: on });
  if (markedSeenByOthers) {
    return (
      <ConfirmButton
        size="xs"
        label="Remove my mark"
        title={`Is ${name} yours alone?`}
        submit="Remove the mark"
        run={() => mark(false)}
      >
        Unless its kind is one that others see, it then gets every place, also those that you have not switched on.
        {sendsVenues && ' It also gets venues without your yes.'}
      </ConfirmButton>
    );
  }
  if (seenByOthers) return null;
  return (
    <ActionButton size="xs" run={() => mark(true)}>
      Mark as seen by others
    </ActionButton>
  );
}

/** Check-ins away from the user's places. */
export function VenueSwitch({ destination, kind }: { destination: Destination; kind: Kind }): ReactNode {
  const { id, seenByOthers, sendsVenues, sendsNotices } = destination;
  const words = [
    seenByOthers
      ? 'With this on, it gets a check-in away from your places only after your yes for that stay.'
      : 'With this on, it may hear of check-ins away from your places, also those that Sojourn makes when it is sure.',
    sendsNotices && (seenByOthers ? 'Its questions never name a venue.' : 'With it off, its questions name no venue.'),
    kind.venues === 'required' && `A venue that you did not import from ${kind.title} must be matched there once.`,
  ];
  return (
    <Panel title="Venues" description={words.filter(Boolean).join(' ')}>
      <SavedSwitch
        label="Send venues"
        checked={sendsVenues}
        save={(on) => changeDestination(id, { sendsVenues: on })}
      />
    </Panel>
  );
}

export function Audience({ destination }: { destination: Destination }): ReactNode {
  const { seenByOthers, audience } = destination;
  const places = useQuery(placesQuery).data ?? [];
  const Picture = seenByOthers ? IconEye : IconLock;
  return (
    <Panel title="Who sees a check-in" actions={<Marking {...destination} />}>
      <Group wrap="nowrap" gap="sm">
        <ThemeIcon variant="light" size={44} radius="xl" color={seenByOthers ? 'amber' : undefined} flex="none">
          <Picture size={24} stroke={1.7} aria-hidden />
        </ThemeIcon>
        <div style={{ minWidth: 0 }}>
          <Text fw={550}>{audience}</Text>
          <Text size="sm" c="dimmed">
            {destination.sendsCheckins ? 'It gets ' : 'With check-ins switched on, it gets '}
            {seenByOthers
              ? 'only the places that you switch on, one by one, and no simulated visit.'
              : 'every place, new ones too, unless you switch one off.'}
          </Text>
        </div>
      </Group>
      {seenByOthers && <NightsAt places={places.filter(({ id }) => receivesPlace(destination, id))} />}
    </Panel>
  );
}
