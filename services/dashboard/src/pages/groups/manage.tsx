import { Group, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { api, body } from '../../api/client.ts';
import { Page, useFreshPage } from '../../frame/page.tsx';
import { useAction } from '../../ui/action.ts';
import { ConfirmButton } from '../../ui/confirm.tsx';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { LinkButton } from '../../ui/link-button.tsx';
import { PageTabs } from '../../ui/page-tabs.tsx';
import { Panel } from '../../ui/panel.tsx';
import { GroupDestinations, GroupScope } from './destinations.tsx';
import { SearchablePlaces } from './place-search.tsx';
import { PlaceRows, PlacesPanel } from './places.tsx';
import { CHANGED_KEYS, type Household, inGroup } from './queries.ts';
import { LapsedAgreements } from './sharing.tsx';

function Places(household: Household): ReactNode {
  const base = `/groups/${household.group.id}/places`;
  return (
    <PlacesPanel base={base} description="Each member chooses which of these to share.">
      <SearchablePlaces {...household}>
        {(places) => <PlaceRows base={base} places={places} members={household.members} />}
      </SearchablePlaces>
    </PlacesPanel>
  );
}

function Rename({ group, close }: Household & { close: () => void }): ReactNode {
  const action = useAction(
    ({ text }: Fields) =>
      body(api.PATCH('/api/v1/groups/{groupId}', { params: inGroup(group.id), body: { name: text('name') } })),
    { refreshes: CHANGED_KEYS, onDone: close },
  );
  return (
    <DialogForm action={action} submit="Save name" close={close}>
      <TextInput label="Name" required defaultValue={group.name} data-autofocus {...action.field('name')} />
    </DialogForm>
  );
}

function Settings(household: Household): ReactNode {
  const { id, name } = household.group;
  const [, navigate] = useLocation();
  async function remove(): Promise<void> {
    await body(api.DELETE('/api/v1/groups/{groupId}', { params: inGroup(id) }));
    navigate('/groups', { replace: true });
  }
  return (
    <Panel title={name}>
      <Group gap="xs">
        <DialogButton label="Rename" title="Rename the group">
          {(close) => <Rename {...household} close={close} />}
        </DialogButton>
        <ConfirmButton
          label="Delete the group"
          color="red"
          variant="light"
          title={`Delete ${name}?`}
          submit="Delete for everyone"
          run={remove}
          refreshes={CHANGED_KEYS}
          says={`Deleted ${name}.`}
        >
          Its places, destinations, expected arrivals and check-ins are deleted, with any application’s keys and people.
          Each member’s own timeline stays as it is.
        </ConfirmButton>
      </Group>
    </Panel>
  );
}

/** What only an owner can do, apart from members and invitations. */
export function Manage(household: Household): ReactNode {
  const { group } = household;
  useFreshPage();
  const destinations = (
    <GroupScope group={group}>
      <GroupDestinations />
    </GroupScope>
  );
  const settings = (
    <>
      <Settings {...household} />
      <Panel
        title="For developers"
        description="Your own product can use this group, with a key, a list of places and a webhook. A household needs none of it."
        actions={<LinkButton href={`/groups/${group.id}/application`}>Application</LinkButton>}
      />
    </>
  );
  return (
    <Page title="Manage the group" back={{ href: `/groups/${group.id}`, label: group.name }}>
      <LapsedAgreements {...household} />
      <PageTabs
        base={`/groups/${group.id}/manage`}
        tabs={[
          { name: 'places', label: 'Places', content: <Places {...household} /> },
          { name: 'destinations', label: 'Destinations', content: destinations },
          { name: 'settings', label: 'Settings', content: settings },
        ]}
      />
    </Page>
  );
}
