import { NativeSelect, Text, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { changedFields } from '../../api/changes.ts';
import { api, body, type Schemas } from '../../api/client.ts';
import { formatDate } from '../../format/time.ts';
import { useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { PasswordField } from '../../ui/password-fields.tsx';
import { WHOLE_NUMBER } from '../../ui/whole-number.ts';
import { AllowHost } from '../admin/allow-host.tsx';
import { sourcesQuery } from './queries.ts';
import { TopicField } from './topic-field.tsx';
import { deviceOptions, distinctName } from './tracked-devices.ts';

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
  'owntracks-mqtt': {
    name: 'OwnTracks over MQTT',
    example: 'mqtts://broker.example.org:8883',
    login: 'A user of the broker who may read your topic.',
  },
};

export function isBroker({ kind }: Pick<Source, 'kind'>): boolean {
  return kind === 'owntracks-mqtt';
}

interface Props {
  /** The one to reconnect. Without it, a new one is added. */
  source?: Source;
  close: () => void;
}

export function IntervalField(props: { name: string; error?: string; defaultValue: number }): ReactNode {
  return <TextInput label="Seconds between polls" {...WHOLE_NUMBER} required {...props} />;
}

type Found = Pick<Schemas['SourceTest'], 'devices' | 'tokenExpiresAt'> & { connection: Connection };

/** Credentials are saved with their address, so an untouched one cannot be left out of the change. */
async function refuseStaleAddress({ id, url }: Source, connection: Connection): Promise<void> {
  const current = await body(api.GET('/api/v1/sources/{id}', { params: { path: { id } } }));
  if (connection.url !== url || current.url === url) return;
  throw new Error(`Its address was changed to ${current.url} while this form was open. Cancel, and reconnect again.`);
}

async function saveSource(
  source: Source | undefined,
  connection: Connection,
  { name, ...edited }: { name: string; device: string; interval: number },
): Promise<Source> {
  if (!source) return body(api.POST('/api/v1/sources', { body: { ...edited, connection, name } }));
  await refuseStaleAddress(source, connection);
  const change = { ...changedFields(source, edited), connection, enabled: true };
  return body(api.PATCH('/api/v1/sources/{id}', { params: { path: { id: source.id } }, body: change }));
}

function ChooseTopic({ source, connection, devices, close }: Props & Found): ReactNode {
  const action = useAction(
    ({ text }: Fields) => {
      const device = text('device').trim();
      return saveSource(source, connection, { name: device, device, interval: source?.interval ?? 60 });
    },
    { refreshes: [sourcesQuery.queryKey], onDone: close },
  );
  return (
    <DialogForm action={action} submit="Start listening" close={close}>
      <Text size="sm">Connected to the broker. Sojourn takes fixes only from the topic that you choose.</Text>
      <TopicField
        topics={devices}
        source={source && isBroker(source) ? source : undefined}
        {...action.field('device')}
      />
    </DialogForm>
  );
}

function ChooseDevice({ source, connection, devices, tokenExpiresAt, close }: Props & Found): ReactNode {
  const action = useAction(
    async ({ text }: Fields) => {
      const chosen = devices.find(({ id }) => id === text('device'));
      if (!chosen) throw new Error('You have added every device of this tracker already.');
      const name = distinctName(chosen, devices);
      return saveSource(source, connection, { name, device: chosen.id, interval: Number(text('interval')) });
    },
    { refreshes: [sourcesQuery.queryKey], onDone: close },
  );
  return (
    <DialogForm action={action} submit="Start polling" close={close}>
      <Text size="sm">
        Connected to {TRACKERS[connection.kind].name}.
        {tokenExpiresAt && ` This token expires on ${formatDate(tokenExpiresAt)}, and polling stops then.`}
      </Text>
      <NativeSelect
        label="The device that you carry"
        autoFocus
        data={deviceOptions(devices, source?.id)}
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
    const login = { url: text('url').trim(), username: optional('username'), password: optional('password') };
    const connection: Connection =
      kind === 'owntracks-mqtt'
        ? { kind, ...login, encryptionKey: optional('encryptionKey') }
        : { kind, ...login, token: optional('token') };
    const { problem, devices, tokenExpiresAt } = await body(api.POST('/api/v1/sources/test', { body: connection }));
    if (problem) throw new Error(problem);
    if (devices.length === 0 && !isBroker(connection)) throw new Error('The server answered, but lists no device.');
    return { connection, devices, tokenExpiresAt };
  });
  const Choose = isBroker({ kind }) ? ChooseTopic : ChooseDevice;
  if (action.data) return <Choose source={source} close={close} {...action.data} />;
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
        description={isBroker({ kind }) && 'mqtts:// with TLS, mqtt:// without, or wss:// or ws:// for WebSockets.'}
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
      {isBroker({ kind }) && (
        <PasswordField
          label="Encryption key"
          description="Only if you have set one in the app."
          {...secret}
          {...action.field('encryptionKey')}
        />
      )}
    </DialogForm>
  );
}
