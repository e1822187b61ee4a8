import { Checkbox, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, body } from '../../api/client.ts';
import { restartAt, useMe } from '../../api/session.ts';
import { useAction } from '../../ui/action.ts';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import { DownloadButton } from '../../ui/download.tsx';
import type { Fields } from '../../ui/form.tsx';
import { Panel } from '../../ui/panel.tsx';
import { ConfirmIdentity } from '../../ui/password-fields.tsx';

export function ExportData(): ReactNode {
  return (
    <Panel
      title="Export everything"
      description="Your places, visits, deliveries and positions, in one JSON file. It holds no passwords or tokens."
      actions={<DownloadButton request={() => api.GET('/api/v1/me/export', { parseAs: 'blob' })} />}
    />
  );
}

function DeleteForm({ close }: { close: () => void }): ReactNode {
  const { email, role } = useMe();
  const action = useAction(
    ({ optional }: Fields) => body(api.DELETE('/api/v1/me', { body: { password: optional('password') } })),
    {
      onDone: () => restartAt('/'),
    },
  );
  return (
    <DialogForm action={action} submit="Delete for good" danger close={close}>
      <Text size="sm">
        This deletes {email} with its places, check-ins, history, devices and destinations. What was posted elsewhere
        stays there, even if its take-down is pending.
      </Text>
      {role === 'admin' && (
        <Text size="sm">If no administrator is left, Sojourn prints a link for a new one when it next starts.</Text>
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
