import { Group } from '@mantine/core';
import { IconDeviceMobile, IconUserQuestion } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { ApiError, api, body, type Schemas } from '../../../api/client.ts';
import { DELIVERIES_KEY, GROUPS_KEY } from '../../../api/keys.ts';
import { formatDate, formatRelative } from '../../../format/time.ts';
import { Page, useFreshPage } from '../../../frame/page.tsx';
import { ConfirmButton } from '../../../ui/confirm.tsx';
import { DownloadButton } from '../../../ui/download.tsx';
import { Panel } from '../../../ui/panel.tsx';
import { Empty, Loaded } from '../../../ui/states.tsx';
import { DeviceRows } from '../../devices/phones.tsx';
import type { Household } from '../queries.ts';
import { type PersonPath, PersonVisits, PersonWhyNot } from './person-visits.tsx';

function Devices({ path }: { path: PersonPath }): ReactNode {
  const queryKey = [...GROUPS_KEY, path, 'devices'];
  const query = useQuery({
    queryKey,
    queryFn: () => body(api.GET('/api/v1/groups/{groupId}/people/{person}/devices', { params: { path } })),
  });
  const revoke = ({ id, name }: Schemas['Device']): ReactNode => (
    <ConfirmButton
      label="Revoke"
      aria-label={`Revoke ${name}`}
      size="xs"
      title={`Revoke ${name}?`}
      submit="Revoke and remove"
      run={() =>
        body(api.DELETE('/api/v1/groups/{groupId}/people/{person}/devices/{id}', { params: { path: { ...path, id } } }))
      }
      refreshes={[queryKey]}
    >
      Its password stops working at once. The fixes and visits that came from it stay.
    </ConfirmButton>
  );
  return (
    <Panel
      title="Devices"
      description="A phone needs a credential only to post its own fixes. Your server makes those."
    >
      <Loaded query={query}>
        {({ items }) =>
          items.length > 0 ? (
            <DeviceRows devices={items} actionsOf={revoke} />
          ) : (
            <Empty icon={IconDeviceMobile} title="No devices" />
          )
        }
      </Loaded>
    </Panel>
  );
}

function Data({ path, list }: { path: PersonPath; list: string }): ReactNode {
  const [[, navigate], params] = [useLocation(), { path }];
  async function remove(): Promise<void> {
    await body(api.DELETE('/api/v1/groups/{groupId}/people/{person}', { params }));
    navigate(list, { replace: true });
  }
  return (
    <Panel title="Their data" description="Download all that is kept about them as JSON, or delete it.">
      <Group gap="xs">
        <DownloadButton
          request={() => api.GET('/api/v1/groups/{groupId}/people/{person}/export', { params, parseAs: 'blob' })}
        />
        <ConfirmButton
          label="Delete this person"
          color="red"
          variant="light"
          title={`Delete ${path.person}?`}
          submit="Delete for good"
          run={remove}
          refreshes={[[...GROUPS_KEY, path.groupId], DELIVERIES_KEY]}
          says={`Deleted ${path.person}.`}
        >
          Their fixes, visits, events, deliveries and devices are deleted. What was delivered cannot be taken back. A
          later fix with this id adds a new person.
        </ConfirmButton>
      </Group>
    </Panel>
  );
}

function factsOf({ createdAt, lastFixAt, tags }: Schemas['Person']): string {
  return [
    `Added ${formatDate(createdAt)}`,
    tags.length > 0 ? `Tagged ${tags.join(', ')}` : 'No tags',
    lastFixAt ? `Last fix ${formatRelative(lastFixAt)}` : 'No fix is known',
  ].join(' · ');
}

export function OnePerson({ person, ...household }: Household & { person: string }): ReactNode {
  const path = { groupId: household.group.id, person };
  const list = `/groups/${path.groupId}/application/people`;
  useFreshPage();
  const query = useQuery({
    queryKey: [...GROUPS_KEY, path],
    /** Null where there is nobody with that id. */
    async queryFn() {
      // In a path, these would be steps up it.
      if (person === '.' || person === '..') return null;
      return body(api.GET('/api/v1/groups/{groupId}/people/{person}', { params: { path } })).catch((error) => {
        if (error instanceof ApiError && error.status === 404) return null;
        throw error;
      });
    },
    refetchInterval: ({ state }) => Boolean(state.data) && 15_000,
    gcTime: 0,
  });
  return (
    <Page title={person} description={query.data && factsOf(query.data)} back={{ href: list, label: 'People' }}>
      <Loaded query={query}>
        {(found) =>
          found ? (
            <>
              <PersonVisits path={path} />
              <PersonWhyNot {...household} path={path} />
              <Devices path={path} />
              <Data path={path} list={list} />
            </>
          ) : (
            <Empty icon={IconUserQuestion} title="The group has no person with this id">
              Letter case and spaces count.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
