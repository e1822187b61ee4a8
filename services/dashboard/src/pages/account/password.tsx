import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, body } from '../../api/client.ts';
import { SESSION_KEY } from '../../api/query-client.ts';
import { useInstallation, useMe } from '../../api/session.ts';
import { useAction } from '../../ui/action.ts';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { Panel } from '../../ui/panel.tsx';
import { ConfirmIdentity, NewPasswordField } from '../../ui/password-fields.tsx';
import { SESSIONS_KEY } from './sessions.tsx';

function ChangePassword({ close }: { close: () => void }): ReactNode {
  const action = useAction(
    ({ text, optional }: Fields) =>
      body(
        api.PUT('/api/v1/me/password', { body: { password: optional('password'), newPassword: text('newPassword') } }),
      ),
    { refreshes: [SESSION_KEY, SESSIONS_KEY], says: 'Password saved. Other browsers are signed out.', onDone: close },
  );
  return (
    <DialogForm action={action} submit="Save password" close={close}>
      <ConfirmIdentity always {...action.field('password')} />
      <NewPasswordField {...action.field('newPassword')} />
    </DialogForm>
  );
}

export function Password(): ReactNode {
  const { password } = useMe().signIn;
  const label = password ? 'Change password' : 'Set a password';
  return (
    <Panel
      title="Password"
      description={
        password
          ? 'Changing it signs you out in every other browser.'
          : 'You have none, and sign in through your provider.'
      }
      actions={
        <DialogButton label={label} title={label}>
          {(close) => <ChangePassword close={close} />}
        </DialogButton>
      }
    />
  );
}

function ChangeLink({ isLinked, close }: { isLinked: boolean; close: () => void }): ReactNode {
  const action = useAction(
    async ({ optional }: Fields) => {
      const confirmed = { body: { password: optional('password') } };
      if (isLinked) await body(api.DELETE('/api/v1/me/oidc', confirmed));
      else location.assign((await body(api.POST('/api/v1/me/oidc', confirmed))).url);
    },
    { refreshes: isLinked ? [SESSION_KEY] : [], onDone: close },
  );
  return (
    <DialogForm action={action} submit={isLinked ? 'Unlink' : 'Continue'} danger={isLinked} close={close}>
      <Text size="sm">
        {isLinked
          ? 'You will sign in with your password alone.'
          : 'Whoever you sign in as there can open this account, with no two-factor code from Sojourn.'}
      </Text>
      <ConfirmIdentity {...action.field('password')} />
    </DialogForm>
  );
}

export function LinkedProvider(): ReactNode {
  const { oidcName } = useInstallation();
  const { oidc } = useMe().signIn;
  if (oidcName === null) return null;
  const label = oidc ? 'Unlink' : 'Link';
  return (
    <Panel
      title={`Sign in with ${oidcName}`}
      description={oidc ? 'Linked to this account.' : 'Link it, and you need no password here.'}
      actions={
        <DialogButton label={label} title={`${label} ${oidcName}`}>
          {(close) => <ChangeLink isLinked={oidc} close={close} />}
        </DialogButton>
      }
    />
  );
}
