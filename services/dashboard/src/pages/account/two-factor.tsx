import { Button, Center, Stack, Text, TextInput } from '@mantine/core';
import { QRCodeSVG } from 'qrcode.react';
import { type ReactNode, useState } from 'react';
import { api, body } from '../../api/client.ts';
import { SESSION_KEY } from '../../api/query-client.ts';
import { useMe } from '../../api/session.ts';
import { useAction } from '../../ui/action.ts';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { Panel } from '../../ui/panel.tsx';
import { ConfirmIdentity } from '../../ui/password-fields.tsx';
import { Secret } from '../../ui/secret.tsx';
import { SESSIONS_KEY } from './sessions.tsx';

interface Step {
  close: () => void;
}

const refreshes = [SESSION_KEY, SESSIONS_KEY];

function withPassword({ text }: Fields): { body: { password: string } } {
  return { body: { password: text('password') } };
}

function RecoveryCodes({ codes, close }: Step & { codes: string[] }): ReactNode {
  return (
    <Stack>
      <Text size="sm">Keep these somewhere safe. If you lose your app, each one signs you in once.</Text>
      <Secret label="Recovery codes" value={codes.join('\n')} description="They are not shown again." />
      <Button onClick={close}>I have saved them</Button>
    </Stack>
  );
}

function FirstCode({ uri, recoveryCodes, close }: Step & { uri: string; recoveryCodes: string[] }): ReactNode {
  const action = useAction(
    ({ text }: Fields) => body(api.POST('/api/v1/me/two-factor/confirm', { body: { code: text('code') } })),
    { refreshes },
  );
  if (action.isSuccess) return <RecoveryCodes codes={recoveryCodes} close={close} />;
  return (
    <DialogForm action={action} submit="Turn on" close={close}>
      <Text size="sm">Scan this with an authenticator app, or give it the key. Then enter the code that it shows.</Text>
      <Center>
        <QRCodeSVG value={uri} size={184} marginSize={3} title="QR code for your authenticator app" />
      </Center>
      <Secret label="Key" value={new URLSearchParams(uri.split('?')[1]).get('secret') ?? ''} />
      <TextInput label="Code" inputMode="numeric" autoComplete="one-time-code" required {...action.field('code')} />
    </DialogForm>
  );
}

function TurnOn({ close }: Step): ReactNode {
  const action = useAction((fields: Fields) => body(api.POST('/api/v1/me/two-factor', withPassword(fields))));
  if (action.data) return <FirstCode {...action.data} close={close} />;
  return (
    <DialogForm action={action} submit="Continue" close={close}>
      <ConfirmIdentity always {...action.field('password')} />
    </DialogForm>
  );
}

function TurnOff({ close }: Step): ReactNode {
  const action = useAction((fields: Fields) => body(api.DELETE('/api/v1/me/two-factor', withPassword(fields))), {
    refreshes,
    onDone: close,
  });
  return (
    <DialogForm action={action} submit="Turn off" danger close={close}>
      <Text size="sm">Your password alone will open this account.</Text>
      <ConfirmIdentity always {...action.field('password')} />
    </DialogForm>
  );
}

/**
 * Remembers the state in which the dialog opened. Turning codes on changes the account while the dialog must still show
 * the recovery codes.
 */
function TurnOnOrOff({ close }: Step): ReactNode {
  const [wasOn] = useState(useMe().signIn.twoFactor);
  return wasOn ? <TurnOff close={close} /> : <TurnOn close={close} />;
}

function ReplaceCodes({ close }: Step): ReactNode {
  const action = useAction((fields: Fields) =>
    body(api.POST('/api/v1/me/two-factor/recovery-codes', withPassword(fields))),
  );
  if (action.data) return <RecoveryCodes codes={action.data.recoveryCodes} close={close} />;
  return (
    <DialogForm action={action} submit="Replace codes" close={close}>
      <Text size="sm">The ones that you have now stop working.</Text>
      <ConfirmIdentity always {...action.field('password')} />
    </DialogForm>
  );
}

export function TwoFactor(): ReactNode {
  const { password, twoFactor } = useMe().signIn;
  if (!password) return null;
  return (
    <Panel
      title="Two-factor codes"
      description={
        twoFactor
          ? 'On. Your password needs a code from your app.'
          : 'Off. Ask for a code from an authenticator app after your password.'
      }
      actions={
        <>
          {twoFactor && (
            <DialogButton label="New recovery codes" title="New recovery codes">
              {(close) => <ReplaceCodes close={close} />}
            </DialogButton>
          )}
          <DialogButton label={twoFactor ? 'Turn off' : 'Set up codes'} title="Two-factor codes">
            {(close) => <TurnOnOrOff close={close} />}
          </DialogButton>
        </>
      }
    />
  );
}
