import { Anchor, Stack, Switch, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { formatCount } from '../../../format/amounts.ts';
import { Loaded } from '../../../ui/states.tsx';
import { type Destination, NightWarning, nightsIn, receivesPlace } from '../audience.tsx';
import { announces } from '../modes.ts';
import { checkinDestinationsQuery, nightsQuery } from '../queries.ts';
import type { Editing } from './draft.ts';
import { Venue } from './venue.tsx';

function isOn({ draft, saved }: Editing, destination: Destination): boolean {
  return draft.destinationSwitches[destination.id] ?? receivesPlace(destination, saved?.id);
}

export function DestinationFields(editing: Editing): ReactNode {
  const { draft, saved, change } = editing;
  /** A switch that is put back is no change. */
  function setSwitch(destination: Destination, on: boolean): void {
    const { [destination.id]: _, ...others } = draft.destinationSwitches;
    const isChange = on !== receivesPlace(destination, saved?.id);
    change({ destinationSwitches: isChange ? { ...others, [destination.id]: on } : others });
  }
  return (
    <Loaded query={useQuery(checkinDestinationsQuery)}>
      {(destinations) => (
        <Stack gap="sm">
          {destinations.length === 0 && (
            <Text size="sm" c="dimmed">
              {saved?.group ? 'Only the group hears of it' : 'Check-ins stay in Sojourn'} until you add a{' '}
              <Anchor component={Link} href="/destinations" inherit>
                destination
              </Anchor>
              .
            </Text>
          )}
          {destinations.map((destination) => (
            <div key={destination.id}>
              <Switch
                label={`${destination.name}${destination.enabled ? '' : ' (switched off)'}`}
                description={destination.audience}
                checked={isOn(editing, destination)}
                onChange={({ currentTarget }) => setSwitch(destination, currentTarget.checked)}
              />
              {isOn(editing, destination) && <Venue destination={destination} place={saved} />}
            </div>
          ))}
        </Stack>
      )}
    </Loaded>
  );
}

export function DraftNightWarning(editing: Editing): ReactNode {
  const { draft } = editing;
  const [destinations, nights] = [useQuery(checkinDestinationsQuery).data ?? [], useQuery(nightsQuery).data];
  const watching = destinations.filter((destination) => destination.seenByOthers && isOn(editing, destination));
  const count = draft.shape && announces(draft) && watching.length > 0 ? nightsIn(draft.shape, nights) : 0;
  if (count === 0) return null;
  return (
    <NightWarning>
      You spent {formatCount(count, 'recent night')} here, and others see {watching.map(({ name }) => name).join(', ')}.
    </NightWarning>
  );
}
