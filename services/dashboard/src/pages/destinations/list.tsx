import { Anchor, Badge, Button } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { formatCount } from '../../format/amounts.ts';
import { Panel, Row, Rows } from '../../ui/panel.tsx';
import { SavedSwitch } from '../../ui/saved-switch.tsx';
import { type Destination, receivesPlace } from '../places/audience.tsx';
import { placesQuery } from '../places/queries.ts';
import { StatusBadge } from './connection.tsx';
import { KIND_ICONS } from './icons.ts';
import { PushSwitch } from './push-switch.tsx';
import { changeDestination, kindsQuery } from './queries.ts';
import { useScope } from './scope.ts';

function reachOf(destination: Destination, placeIds: string[]): string {
  if (!destination.sendsCheckins) return 'Gets no check-ins of yours.';
  const and = destination.sendsVenues ? `, and venues${destination.seenByOthers ? ' that you say yes to' : ''}` : '';
  const count = placeIds.filter((id) => receivesPlace(destination, id)).length;
  if (count === placeIds.length && !destination.seenByOthers) return `Gets every place${and}.`;
  return count === 0 && !and ? 'No place is switched on yet.' : `Gets ${formatCount(count, 'place')}${and}.`;
}

function groupReachOf({ sendsCheckins, seenByOthers, excludedPlaces }: Destination): string {
  if (seenByOthers) return 'It gets nothing, as someone outside the group would see it.';
  if (!sendsCheckins) return 'Gets no check-ins.';
  return excludedPlaces.length > 0
    ? `Leaves out ${formatCount(excludedPlaces.length, 'place')}.`
    : 'Gets every shared place.';
}

export function DestinationRows({ destinations }: { destinations: Destination[] }): ReactNode {
  const { base, groupId } = useScope();
  const placeIds = useQuery(placesQuery).data?.flatMap(({ id, mode }) => (mode === 'private' ? [] : id));
  return (
    <Rows>
      {destinations.map((destination) => (
        <Row
          key={destination.id}
          icon={KIND_ICONS[destination.kind]}
          title={
            <Anchor component={Link} href={`${base}/${destination.id}`} inherit c="inherit" underline="hover">
              {destination.name}
            </Anchor>
          }
          badges={<Badges destination={destination} />}
          detail={`${destination.audience} ${groupId ? groupReachOf(destination) : placeIds ? reachOf(destination, placeIds) : ''}`}
        >
          <Button
            component={Link}
            href={`${base}/${destination.id}`}
            aria-label={`Manage ${destination.name}`}
            variant="default"
            size="xs"
            flex="none"
          >
            Manage
          </Button>
        </Row>
      ))}
    </Rows>
  );
}

function Badges({ destination }: { destination: Destination }): ReactNode {
  const { groupId } = useScope();
  return (
    <>
      <StatusBadge destination={destination} />
      {destination.seenByOthers && !groupId && (
        <Badge color="gray">{destination.sendsVenues ? 'Only what you choose' : 'Chosen places only'}</Badge>
      )}
    </>
  );
}

export function Channels({ destinations }: { destinations: Destination[] }): ReactNode {
  const able = useQuery(kindsQuery).data?.items.filter(
    ({ takesNotices, connects }) => takesNotices && connects !== 'browser',
  );
  if (!able) return null;
  const channels = destinations.filter(({ kind }) => able.some((each) => each.kind === kind));
  const kinds = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(able.map(({ title }) => title));
  const how =
    channels.length > 0
      ? 'Choose where else they reach you.'
      : `To be told at once, switch on notifications, or add ${kinds}.`;
  return (
    <Panel
      title="Questions and faults"
      description={`“Check in here?”, a silent phone or a refused post always shows in Sojourn. ${how}`}
    >
      <PushSwitch />
      {channels.map(({ id, name, sendsNotices }) => (
        <SavedSwitch
          key={id}
          label={name}
          checked={sendsNotices}
          save={(on) => changeDestination(id, { sendsNotices: on })}
        />
      ))}
    </Panel>
  );
}
