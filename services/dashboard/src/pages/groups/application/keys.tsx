import { Badge, Radio, Stack, Text, TextInput } from '@mantine/core';
import { IconKey } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../../api/client.ts';
import { GROUPS_KEY } from '../../../api/keys.ts';
import { formatDate } from '../../../format/time.ts';
import { useAction } from '../../../ui/action.ts';
import { ConfirmButton } from '../../../ui/confirm.tsx';
import { DialogButton, DialogForm } from '../../../ui/dialog.tsx';
import type { Fields } from '../../../ui/form.tsx';
import { Panel, Row } from '../../../ui/panel.tsx';
import { ShownOnce } from '../../../ui/secret.tsx';
import { Empty, LoadedRows } from '../../../ui/states.tsx';
import { type Household, inGroup, nameOf } from '../queries.ts';

type Scope = Schemas['GroupKey']['scope'];

const SCOPES: Record<Scope, { label: string; description: string }> = {
  full: { label: 'Full', description: 'Reads, sends fixes, and changes places, people and webhooks.' },
  read: { label: 'Read only', description: 'Reads places, people and events, and changes nothing.' },
  fixes: { label: 'Fixes only', description: 'Sends fixes, which adds any new people, and reads nothing.' },
};

function NewKey({ group, members, close }: Household & { close: () => void }): ReactNode {
  const action = useAction(
    ({ text }: Fields) =>
      body(
        api.POST('/api/v1/groups/{groupId}/keys', {
          params: inGroup(group.id),
          body: { name: text('name'), scope: text('scope') as Scope },
        }),
      ),
    { refreshes: [GROUPS_KEY] },
  );
  if (action.data) return <ShownOnce label="Key" value={action.data.key} close={close} />;
  return (
    <DialogForm action={action} submit="Create key" close={close}>
      <TextInput label="Name" description="What will use it." required data-autofocus {...action.field('name')} />
      <Radio.Group label="Scope" name="scope" defaultValue="full">
        <Stack gap="sm" mt={4}>
          {Object.entries(SCOPES).map(([scope, words]) => (
            <Radio key={scope} value={scope} {...words} />
          ))}
        </Stack>
      </Radio.Group>
      <Text size="sm" c="dimmed">
        It works while you are an owner.
        {members.length > 1 &&
          ' The other members are told of it, and a key that reads sees what they share from now on.'}
      </Text>
    </DialogForm>
  );
}

export function Keys(household: Household): ReactNode {
  const groupId = household.group.id;
  const query = useQuery({
    queryKey: [...GROUPS_KEY, groupId, 'keys'],
    queryFn: () => body(api.GET('/api/v1/groups/{groupId}/keys', { params: inGroup(groupId) })),
  });
  return (
    <Panel
      title="Keys"
      description="A key lets your server reach this group, and nothing else."
      actions={
        <DialogButton variant="filled" label="New key" title="New key">
          {(close) => <NewKey {...household} close={close} />}
        </DialogButton>
      }
    >
      <LoadedRows query={query} empty={<Empty icon={IconKey} title="No keys" />}>
        {({ id, name, scope, createdAt, createdBy }) => (
          <Row
            key={id}
            icon={IconKey}
            title={name}
            badges={<Badge color="gray">{SCOPES[scope].label}</Badge>}
            detail={`Created ${formatDate(createdAt)} by ${nameOf(household.members, createdBy)}`}
          >
            <ConfirmButton
              label="Revoke"
              aria-label={`Revoke ${name}`}
              size="xs"
              title={`Revoke ${name}?`}
              submit="Revoke key"
              run={() => body(api.DELETE('/api/v1/groups/{groupId}/keys/{id}', { params: { path: { groupId, id } } }))}
              refreshes={[GROUPS_KEY]}
            >
              Whatever uses it stops working at once. The places, people, devices and webhooks that it added stay.
            </ConfirmButton>
          </Row>
        )}
      </LoadedRows>
    </Panel>
  );
}
