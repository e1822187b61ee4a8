import { Code } from '@mantine/core';
import { type Icon, IconClockExclamation, IconDoorEnter, IconDoorExit, IconMessage } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../../api/client.ts';
import { GROUPS_KEY } from '../../../api/keys.ts';
import { formatRecent } from '../../../format/recent.ts';
import { DialogButton } from '../../../ui/dialog.tsx';
import { LinkButton } from '../../../ui/link-button.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { Panel, Row } from '../../../ui/panel.tsx';
import { Empty, LoadedRows } from '../../../ui/states.tsx';
import { Deliveries } from '../../destinations/deliveries.tsx';
import { FailingDestinations } from '../../destinations/failing.tsx';
import { liveDestinationsQuery } from '../../destinations/queries.ts';
import { useScope } from '../../destinations/scope.ts';
import { inGroup, LIVE } from '../queries.ts';
import { PersonLink } from './person-link.tsx';

const MOST_SHOWN = 25;

const TYPES: Record<string, { icon: Icon; verb: string; at?: 'arrivedAt' | 'leftAt' }> = {
  'checkin.created': { icon: IconDoorEnter, verb: 'reached', at: 'arrivedAt' },
  'checkin.ended': { icon: IconDoorExit, verb: 'left', at: 'leftAt' },
  'arrival.missed': { icon: IconClockExclamation, verb: 'missed an arrival at' },
};

type Facts = Partial<Schemas['GroupCheckIn']> & { place: { name: string; timeZone: string } };

function EventRow({ groupId, event }: { groupId: string; event: Schemas['GroupEvent'] }): ReactNode {
  const { id, type, timestamp } = event;
  const data = event.data as Facts;
  const { icon = IconMessage, verb = 'at', at } = TYPES[type] ?? {};
  const what = `${data.weak && at === 'arrivedAt' ? 'probably ' : ''}${verb} ${data.place.name}`;
  const title = (
    <>
      {data.person === undefined ? data.name : <PersonLink groupId={groupId} person={data.person} />} {what}
    </>
  );
  return (
    <Row
      icon={icon}
      title={title}
      detail={`${formatRecent((at && data[at]) || timestamp, data.place.timeZone)} · ${type}`}
    >
      <DialogButton size="xs" label="JSON" aria-label={`JSON: ${data.person ?? data.name} ${what}`} title={id} wide>
        {() => (
          <Code block style={{ whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' }}>
            {JSON.stringify({ type, timestamp, data }, null, 2)}
          </Code>
        )}
      </DialogButton>
    </Row>
  );
}

function NoWebhook(): ReactNode {
  const scope = useScope();
  const { data } = useQuery(liveDestinationsQuery(scope));
  if (!data || data.items.some(({ kind, enabled }) => kind === 'webhook' && enabled)) return null;
  return (
    <Notice action={<LinkButton href={scope.list.href}>Go to its destinations</LinkButton>}>
      The group has no webhook that is switched on.
    </Notice>
  );
}

/** Within a `GroupScope`. */
export function Events({ groupId }: { groupId: string }): ReactNode {
  const params = { ...inGroup(groupId), query: { latest: 'true', limit: MOST_SHOWN } };
  const query = useQuery({
    queryKey: [...GROUPS_KEY, groupId, 'events'],
    queryFn: async () => (await body(api.GET('/api/v1/groups/{groupId}/events', { params }))).items.toReversed(),
    ...LIVE,
  });
  return (
    <>
      <NoWebhook />
      <FailingDestinations />
      <Deliveries
        filter={{ failing: 'true' }}
        title="Failing deliveries"
        description="Each of these waits for another try, or for an owner to decide."
      />
      <Panel
        title="Recent events"
        description={`Up to the last ${MOST_SHOWN}. The one that was found last comes first.`}
      >
        {query.isRefetchError && <Notice tone="warning">This may be out of date. {query.error.message}</Notice>}
        <LoadedRows
          query={query}
          empty={
            <Empty icon={IconDoorEnter} title="No recent events">
              Arrivals and departures at the group’s places show here.
            </Empty>
          }
        >
          {(event) => <EventRow key={event.id} groupId={groupId} event={event} />}
        </LoadedRows>
      </Panel>
    </>
  );
}
