import { Button } from '@mantine/core';
import { IconSend } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { body } from '../../api/client.ts';
import { DELIVERIES_KEY } from '../../api/keys.ts';
import { Page, useFreshPage } from '../../frame/page.tsx';
import { useAction } from '../../ui/action.ts';
import { Problem } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { type PageTab, PageTabs } from '../../ui/page-tabs.tsx';
import { SavedSwitch } from '../../ui/saved-switch.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import type { Destination } from '../places/audience.tsx';
import { Audience, VenueSwitch } from './audience.tsx';
import { DestinationProblem } from './connection.tsx';
import { Deliveries } from './deliveries.tsx';
import { deliveryPollMs, STATES } from './delivery-words.ts';
import { Message } from './message.tsx';
import { Places } from './places.tsx';
import { changeDestination, type Kind, kindsQuery, liveDestinationsQuery } from './queries.ts';
import { useScope } from './scope.ts';
import { Settings } from './settings.tsx';

function TestResult({ id }: { id: string }): ReactNode {
  const { api } = useScope();
  const { data } = useQuery({
    queryKey: [...DELIVERIES_KEY, 'one', id],
    queryFn: () => body(api.GET('/api/v1/deliveries/{id}', { params: { path: { id } } })),
    refetchInterval: ({ state }) => state.data?.state === 'waiting' && deliveryPollMs([state.data]),
  });
  if (!data || (data.state === 'waiting' && !data.reason)) return <Notice>Testing…</Notice>;
  if (data.state === 'sent' || data.state === 'offered') {
    return <Notice tone="good">The test passed. {data.reason ?? 'A test message was sent.'}</Notice>;
  }
  if (data.state === 'skipped' || data.state === 'waiting') return <Notice>{data.reason}</Notice>;
  return <Problem>The test did not get through. {data.reason ?? STATES[data.state].label}</Problem>;
}

function Shown({ destination, kind }: { destination: Destination; kind: Kind }): ReactNode {
  const { id, name, account, enabled, status } = destination;
  const scope = useScope();
  const { api, groupId, base, list } = scope;
  const test = useAction(() => body(api.POST('/api/v1/destinations/{id}/test', { params: { path: { id } } })), {
    refreshes: [DELIVERIES_KEY],
  });
  const both = { destination, kind };
  const actions = (
    <>
      <SavedSwitch label="On" mr="xs" checked={enabled} save={(on) => changeDestination(id, { enabled: on }, scope)} />
      <Button variant="default" disabled={status !== 'ready'} loading={test.isPending} onClick={() => test.mutate()}>
        Send a test
      </Button>
    </>
  );
  const places = (
    <>
      <Audience destination={destination} />
      <Places {...both} />
      <VenueSwitch {...both} />
    </>
  );
  const deliveries = (
    <Deliveries
      filter={{ destinationId: id }}
      title="Deliveries"
      whenEmpty={
        groupId ? 'Send a test, or wait for the group’s next arrival.' : 'Send a test, or visit one of its places.'
      }
    />
  );
  const common: [PageTab, PageTab] = [
    { name: 'deliveries', label: 'Deliveries', content: deliveries },
    { name: 'settings', label: 'Settings', content: <Settings {...both} /> },
  ];
  const own: [PageTab, ...PageTab[]] = [
    { name: 'places', label: 'Places', content: places },
    ...(kind.defaultTemplate === null ? [] : [{ name: 'message', label: 'Message', content: <Message {...both} /> }]),
    ...common,
  ];
  return (
    <Page
      title={name}
      description={account ? `${kind.title}, connected as ${account}.` : name !== kind.title && kind.title}
      actions={actions}
      back={list}
    >
      <DestinationProblem {...both} />
      {test.error && <Problem>{test.error.message}</Problem>}
      {test.data && <TestResult id={test.data.id} />}
      <PageTabs base={`${base}/${id}`} tabs={groupId ? common : own} />
    </Page>
  );
}

export function OneDestination({ id }: { id: string }): ReactNode {
  const scope = useScope();
  const destinations = useQuery(liveDestinationsQuery(scope));
  const kinds = useQuery(kindsQuery);
  const destination = destinations.data?.items.find((each) => each.id === id);
  const kind = kinds.data?.items.find((each) => each.kind === destination?.kind);
  useFreshPage();
  if (destination && kind) return <Shown destination={destination} kind={kind} />;
  return (
    <Page title="Destination" back={scope.list}>
      <Loaded<unknown> query={destination ? kinds : destinations}>
        {() => <Empty icon={IconSend} title="There is no such destination" />}
      </Loaded>
    </Page>
  );
}
