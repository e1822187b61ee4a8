import { Group, TextInput } from '@mantine/core';
import { IconMapPin } from '@tabler/icons-react';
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
import { Panel, Row, Rows } from '../../ui/panel.tsx';
import { GroupDestinations, GroupScope } from './destinations.tsx';
import { CHANGED_KEYS, type Household, inGroup, sharersOf } from './queries.ts';
import { LapsedAgreements } from './sharing.tsx';

function Places({ group, places, members }: Household): ReactNode {
  const base = `/groups/${group.id}/places`;
  return (
    <Panel
      title="Places"
      description="Each member chooses which of these to share."
      actions={
        <LinkButton variant="filled" href={`${base}/new`}>
          Add a place
        </LinkButton>
      }
    >
      {places.length > 0 && (
        <Rows>
          {places.map(({ id, name }) => (
            <Row key={id} icon={IconMapPin} title={name} detail={`Shared by ${sharersOf(members, id) || 'nobody'}`}>
              <LinkButton size="xs" href={`${base}/${id}`} aria-label={`Edit ${name}`}>
                Edit
              </LinkButton>
            </Row>
          ))}
        </Rows>
      )}
    </Panel>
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
          Its places, destinations, expected arrivals and check-ins are deleted. Each member’s own timeline stays as it
          is.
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
  return (
    <Page title="Manage the group" back={{ href: `/groups/${group.id}`, label: group.name }}>
      <LapsedAgreements {...household} />
      <PageTabs
        base={`/groups/${group.id}/manage`}
        tabs={[
          { name: 'places', label: 'Places', content: <Places {...household} /> },
          { name: 'destinations', label: 'Destinations', content: destinations },
          { name: 'settings', label: 'Settings', content: <Settings {...household} /> },
        ]}
      />
    </Page>
  );
}
