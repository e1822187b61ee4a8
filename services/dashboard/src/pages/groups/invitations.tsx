import { Button, Center, Checkbox, Stack, Text, TextInput } from '@mantine/core';
import { IconMail } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { QRCodeSVG } from 'qrcode.react';
import type { ReactNode } from 'react';
import { api, body } from '../../api/client.ts';
import { GROUPS_KEY } from '../../api/keys.ts';
import { useInstallation, useMe } from '../../api/session.ts';
import { formatRelative } from '../../format/time.ts';
import { useAction } from '../../ui/action.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { Panel, Row } from '../../ui/panel.tsx';
import { Secret } from '../../ui/secret.tsx';
import { LoadedRows } from '../../ui/states.tsx';
import { AddressWarning } from '../devices/pairing.tsx';
import { appsQuery } from '../devices/queries.ts';
import { inGroup, LIVE } from './queries.ts';

function Invite({ groupId, close }: { groupId: string; close: () => void }): ReactNode {
  const [isAdmin, isOpen] = [useMe().role === 'admin', useInstallation().signUp === 'open'];
  const address = useQuery(appsQuery).data?.address;
  const action = useAction(
    ({ optional }: Fields) => {
      const terms = { name: optional('name'), createsAccount: Boolean(optional('createsAccount')) };
      return body(api.POST('/api/v1/groups/{groupId}/invitations', { params: inGroup(groupId), body: terms }));
    },
    { refreshes: [GROUPS_KEY] },
  );
  if (action.data) {
    const { link, code, expiresAt } = action.data;
    return (
      <Stack>
        <Text size="sm">
          Let them scan this, or send them the link or the code. It works for one person, expires{' '}
          {formatRelative(expiresAt)}, and is shown only now.
        </Text>
        {address && <AddressWarning {...address} />}
        <Center>
          <QRCodeSVG value={link} size={200} marginSize={4} title="The invitation’s link" />
        </Center>
        <Secret label="Invitation link" value={link} />
        <Secret label="Invitation code" value={code} />
        <Button onClick={close}>Done</Button>
      </Stack>
    );
  }
  return (
    <DialogForm action={action} submit="Make invitation" close={close}>
      <TextInput
        label="Who is it for?"
        description="Only to tell your invitations apart."
        placeholder="Optional"
        autoComplete="off"
        data-autofocus
        {...action.field('name')}
      />
      {!isOpen && isAdmin && <Checkbox name="createsAccount" label="It may also create their account" defaultChecked />}
      {!isOpen && !isAdmin && (
        <Text size="sm">They need an account here already. Only an administrator’s invitation can create one.</Text>
      )}
    </DialogForm>
  );
}

export function Invitations({ groupId }: { groupId: string }): ReactNode {
  const query = useQuery({
    queryKey: [...GROUPS_KEY, groupId, 'invitations'],
    queryFn: () => body(api.GET('/api/v1/groups/{groupId}/invitations', { params: inGroup(groupId) })),
    ...LIVE,
  });
  return (
    <Panel
      title="Invitations"
      description="Each lets one person join. The other members are told when they do."
      actions={
        <DialogButton variant="filled" label="Invite someone" title="Invite someone">
          {(close) => <Invite {...{ groupId, close }} />}
        </DialogButton>
      }
    >
      <LoadedRows query={query}>
        {({ id, name, invitedBy, expiresAt, createsAccount }) => (
          <Row
            key={id}
            icon={IconMail}
            title={name ?? 'Anyone with the code'}
            detail={`From ${invitedBy} · expires ${formatRelative(expiresAt)}${createsAccount ? ' · can create an account' : ''}`}
          >
            <ActionButton
              size="xs"
              aria-label={`Withdraw invitation: ${name ?? 'Anyone with the code'}`}
              run={() =>
                body(api.DELETE('/api/v1/groups/{groupId}/invitations/{id}', { params: { path: { groupId, id } } }))
              }
              refreshes={[GROUPS_KEY]}
            >
              Withdraw
            </ActionButton>
          </Row>
        )}
      </LoadedRows>
    </Panel>
  );
}
