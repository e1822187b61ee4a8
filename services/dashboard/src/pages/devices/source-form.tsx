import { NativeSelect, Text, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { formatDate, formatRelative } from '../../format/time.ts';
import { useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { PasswordField } from '../../ui/password-fields.tsx';
import { AllowHost } from '../admin/allow-host.tsx';
import { sourcesQuery } from './queries.ts';

type Source = Schemas['PolledSource'];
type Connection = Schemas['SourceConnectionInput'];

export const TRACKERS: Record<Source['kind'], { name: string; example: string; token?: string; login?: string }> = {
  'home-assistant': {
    name: 'Home Assistant',
    example: 'https://home.example.org:8123',
    token: 'A long-lived access token, from your profile’s Security tab.',
  },
  traccar: {
    name: 'Traccar',
    example: 'https://traccar.example.org',
    token: 'From your account’s preferences. Set its expiration far ahead: by default it lasts only 7 days.',
    login: 'With a password, in place of a token.',
  },
  'owntracks-recorder': {
    name: 'OwnTracks Recorder',
    example: 'https://recorder.example.org',
    login: 'If it is behind Basic authentication.',
  },
};

interface Props {
  /** The one to reconnect. Without it, a new one is added. */
  source?: Source;
  close: () => void;
}

export function IntervalField(props: { name: string; error?: string; defaultValue: number }): ReactNode {
  return <TextInput label="Seconds between polls" type="number" required {...props} />;
}

type Found = Pick<Schemas['SourceTest'], 'devices' | 'tokenExpiresAt'> & { connection: Connection };

function ChooseDevice({ source, connection, devices, tokenExpiresAt, close }: Props & Found): ReactNode {
  const action = useAction(
    ({ text }: Fields) => {
      const device = text('device');
      const settings = { connection, device, interval: Number(text('interval')), enabled: true };
      if (source)
        return body(api.PATCH('/api/v1/sources/{id}', { params: { path: { id: source.id } }, body: settings }));
      const name = devices.find(({ id }) => id === device)?.name || device;
      return body(api.POST('/api/v1/sources', { body: { ...settings, name } }));
    },
    { refreshes: [sourcesQuery.queryKey], onDone: close },
  );
  const choices = devices.map(({ id, name, lastSeenAt }) => ({
    value: id,
    label: lastSeenAt ? `${name} (seen ${formatRelative(lastSeenAt)})` : name,
  }));
  return (
    <DialogForm action={action} submit="Start polling" close={close}>
      <Text size="sm">
        Connected to {TRACKERS[connection.kind].name}.
        {tokenExpiresAt && ` This token expires on ${formatDate(tokenExpiresAt)}, and polling stops then.`}
      </Text>
      <NativeSelect
        label="The device that you carry"
        autoFocus
        data={choices}
        defaultValue={source?.device}
        {...action.field('device')}
      />
      <IntervalField defaultValue={source?.interval ?? 60} {...action.field('interval')} />
    </DialogForm>
  );
}

export function SourceForm({ source, close }: Props): ReactNode {
  const [kind, setKind] = useState(source?.kind ?? 'home-assistant');
  const action = useAction(async ({ text, optional }: Fields): Promise<Found> => {
    const login = { token: optional('token'), username: optional('username'), password: optional('password') };
    const connection = { kind, url: text('url').trim(), ...login };
    const { problem, devices, tokenExpiresAt } = await body(api.POST('/api/v1/sources/test', { body: connection }));
    if (devices.length === 0) throw new Error(problem ?? 'The server answered, but lists no device with a position.');
    return { connection, devices, tokenExpiresAt };
  });
  if (action.data) return <ChooseDevice source={source} close={close} {...action.data} />;
  const { example, token, login } = TRACKERS[kind];
  const secret = { required: false, autoComplete: 'new-password' };
  return (
    <DialogForm action={action} submit="Connect" close={close}>
      <AllowHost refusal={action.error?.message} />
      <NativeSelect
        label="Tracker"
        autoFocus
        value={kind}
        data={Object.entries(TRACKERS).map(([value, { name }]) => ({ value, label: name }))}
        onChange={({ target }) => setKind(target.value as Source['kind'])}
      />
      <TextInput
        label="Address"
        required
        inputMode="url"
        autoCapitalize="none"
        placeholder={example}
        defaultValue={source?.url}
        {...action.field('url')}
      />
      {token && <PasswordField label="Token" description={token} {...secret} {...action.field('token')} />}
      {login && (
        <>
          <TextInput label="User name" description={login} autoComplete="off" {...action.field('username')} />
          <PasswordField {...secret} {...action.field('password')} />
        </>
      )}
    </DialogForm>
  );
}
