import { Badge, TextInput } from '@mantine/core';
import { IconUsersGroup } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { api, body } from '../../api/client.ts';
import { GROUPS_KEY } from '../../api/keys.ts';
import { formatDate } from '../../format/time.ts';
import { Page } from '../../frame/page.tsx';
import { useAction } from '../../ui/action.ts';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { LinkButton } from '../../ui/link-button.tsx';
import { Panel, Row } from '../../ui/panel.tsx';
import { Empty, LoadedRows } from '../../ui/states.tsx';
import { previewInvitation } from './invitation.ts';
import { groupsQuery } from './queries.ts';

function NewGroup({ close }: { close: () => void }): ReactNode {
  const [, navigate] = useLocation();
  const action = useAction(({ text }: Fields) => body(api.POST('/api/v1/groups', { body: { name: text('name') } })), {
    refreshes: [GROUPS_KEY],
    onDone: ({ id }) => navigate(`/groups/${id}`),
  });
  return (
    <DialogForm action={action} submit="Make group" close={close}>
      <TextInput
        label="Name"
        placeholder="Family"
        required
        autoComplete="off"
        data-autofocus
        {...action.field('name')}
      />
    </DialogForm>
  );
}

function EnterCode({ close }: { close: () => void }): ReactNode {
  const [, navigate] = useLocation();
  const action = useAction(async ({ text }: Fields) => {
    await previewInvitation(text('code'));
    navigate(`/groups/join#${encodeURIComponent(text('code').replace(/^.*#/, ''))}`);
  });
  return (
    <DialogForm action={action} submit="Continue" close={close}>
      <TextInput
        label="Invitation code"
        description="An owner of the group can make one. Its link works here too."
        required
        autoComplete="off"
        autoCapitalize="characters"
        spellCheck={false}
        data-autofocus
        {...action.field('code')}
      />
    </DialogForm>
  );
}

export function GroupList(): ReactNode {
  const actions = (
    <>
      <DialogButton label="Join with a code" title="Join a group">
        {(close) => <EnterCode close={close} />}
      </DialogButton>
      <DialogButton variant="filled" label="New group" title="New group">
        {(close) => <NewGroup close={close} />}
      </DialogButton>
    </>
  );
  return (
    <Page title="Groups" description="Hear that someone has arrived, or has not, without seeing where they are.">
      <Panel title="Your groups" actions={actions}>
        <LoadedRows
          query={useQuery(groupsQuery)}
          empty={
            <Empty icon={IconUsersGroup} title="You are in no group">
              A group has a few places, such as a school or a home. Each member chooses at which of them the others
              learn of their arrivals.
            </Empty>
          }
        >
          {({ id, name, role, joinedAt }) => (
            <Row
              key={id}
              icon={IconUsersGroup}
              title={name}
              badges={role === 'owner' && <Badge>Owner</Badge>}
              detail={`Joined ${formatDate(joinedAt)}`}
            >
              <LinkButton href={`/groups/${id}`} size="xs" aria-label={`Open ${name}`}>
                Open
              </LinkButton>
            </Row>
          )}
        </LoadedRows>
      </Panel>
    </Page>
  );
}
