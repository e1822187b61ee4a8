import { Badge, Button, Checkbox, Stack, TextInput } from '@mantine/core';
import { IconMail } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { useInstallation } from '../../api/session.ts';
import { formatRelative } from '../../format/time.ts';
import { useAction } from '../../ui/action.ts';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import { type Fields, Form } from '../../ui/form.tsx';
import { Panel, Row } from '../../ui/panel.tsx';
import { Secret } from '../../ui/secret.tsx';
import { Empty, LoadedRows } from '../../ui/states.tsx';

const INVITATIONS_KEY = ['invitations'];

function Shown({
  invitation: { id, link },
  close,
}: {
  invitation: Schemas['Invitation'];
  close: () => void;
}): ReactNode {
  const withdraw = useAction<Fields>(
    () => body(api.DELETE('/api/v1/admin/invitations/{id}', { params: { path: { id } } })),
    {
      refreshes: [INVITATIONS_KEY],
      says: 'Invitation withdrawn.',
      onDone: close,
    },
  );
  return (
    <Form action={withdraw}>
      <Secret label="Invitation link" value={link} description="Send it to them yourself. It works once." />
      <Stack gap="xs">
        <Button onClick={close}>Done</Button>
        <Button type="submit" variant="subtle" color="red" loading={withdraw.isPending}>
          Withdraw
        </Button>
      </Stack>
    </Form>
  );
}

function Invite({ close }: { close: () => void }): ReactNode {
  const action = useAction(
    ({ optional }: Fields) =>
      body(
        api.POST('/api/v1/admin/invitations', {
          body: { email: optional('email'), role: optional('admin') ? 'admin' : 'user' },
        }),
      ),
    { refreshes: [INVITATIONS_KEY] },
  );
  if (action.data) return <Shown invitation={action.data} close={close} />;
  return (
    <DialogForm action={action} submit="Make link" close={close}>
      <TextInput
        label="E-mail address"
        description="Leave it empty, and they choose their own."
        type="email"
        autoComplete="off"
        data-autofocus
        {...action.field('email')}
      />
      <Checkbox name="admin" label="Make them an administrator" />
    </DialogForm>
  );
}

function InvitationRow({ invitation }: { invitation: Schemas['Invitation'] }): ReactNode {
  const { email, role, expiresAt } = invitation;
  const title = email ?? 'Anyone with the link';
  return (
    <Row
      icon={IconMail}
      title={title}
      badges={role === 'admin' && <Badge>Administrator</Badge>}
      detail={expiresAt && `Expires ${formatRelative(expiresAt)}`}
    >
      <DialogButton label="Show" aria-label={`Show invitation: ${title}`} size="xs" title={title}>
        {(close) => <Shown invitation={invitation} close={close} />}
      </DialogButton>
    </Row>
  );
}

export function Invitations(): ReactNode {
  const { signUp } = useInstallation();
  const query = useQuery({ queryKey: INVITATIONS_KEY, queryFn: () => body(api.GET('/api/v1/admin/invitations')) });
  return (
    <Panel
      title="Invitations"
      description={
        signUp === 'open' ? 'Sign-up is open, so anyone can join without one.' : 'Nobody can sign up without one.'
      }
      actions={
        <DialogButton variant="filled" label="Invite someone" title="Invite someone">
          {(close) => <Invite close={close} />}
        </DialogButton>
      }
    >
      <LoadedRows
        query={query}
        empty={
          <Empty icon={IconMail} title="No open invitations">
            Each is a link that lets one person create an account.
          </Empty>
        }
      >
        {(invitation) => <InvitationRow key={invitation.id} invitation={invitation} />}
      </LoadedRows>
    </Panel>
  );
}
