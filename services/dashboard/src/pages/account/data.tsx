import { Checkbox, Code, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body } from '../../api/client.ts';
import { restartAt, sessionQuery, useMe } from '../../api/session.ts';
import { useAction } from '../../ui/action.ts';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import { DownloadButton } from '../../ui/download.tsx';
import type { Fields } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Panel } from '../../ui/panel.tsx';
import { ConfirmIdentity } from '../../ui/password-fields.tsx';

export function ExportData(): ReactNode {
  return (
    <Panel
      title="Export everything"
      description="Your places, venues, visits, stays, deliveries and positions, in one JSON file. It holds no passwords or tokens."
      actions={<DownloadButton request={() => api.GET('/api/v1/me/export', { parseAs: 'blob' })} />}
    />
  );
}

function DeleteForm({ close }: { close: () => void }): ReactNode {
  const { email, role, lastAdministrator } = useMe();
  // The other administrators may have gone since the page loaded.
  useQuery({ ...sessionQuery, refetchOnMount: 'always' });
  const action = useAction(
    ({ optional }: Fields) => body(api.DELETE('/api/v1/me', { body: { password: optional('password') } })),
    {
      onDone: () => restartAt('/'),
    },
  );
  return (
    <DialogForm action={action} submit="Delete for good" danger close={close}>
      <Text size="sm">
        This deletes {email} with its places, check-ins, journal, history, devices and destinations. What was posted
        elsewhere stays there, even if its take-down is pending.
      </Text>
      {role === 'admin' && <Text size="sm">The invitations that you made are withdrawn.</Text>}
      {lastAdministrator && (
        <Notice tone="warning" title="You are the last administrator">
          Nobody else can open Admin. Make someone an administrator there first, or it takes a command on the server:{' '}
          <Code>sojourn user admin EMAIL</Code>
        </Notice>
      )}
      <ConfirmIdentity always {...action.field('password')} />
      <Checkbox required label="I understand that this cannot be undone" />
    </DialogForm>
  );
}

export function DeleteAccount(): ReactNode {
  return (
    <Panel
      title="Delete your account"
      description="Removes all your data at once."
      actions={
        <DialogButton variant="light" color="red" label="Delete account" title="Delete your account?">
          {(close) => <DeleteForm close={close} />}
        </DialogButton>
      }
    />
  );
}
