import {
  Button,
  type MantineColorScheme,
  SegmentedControl,
  SimpleGrid,
  TextInput,
  useMantineColorScheme,
} from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { changedFields } from '../../api/changes.ts';
import { api, body } from '../../api/client.ts';
import { SESSION_KEY } from '../../api/query-client.ts';
import { useMe } from '../../api/session.ts';
import { useAction } from '../../ui/action.ts';
import { type Fields, Form } from '../../ui/form.tsx';
import { Panel } from '../../ui/panel.tsx';
import { ConfirmIdentity } from '../../ui/password-fields.tsx';

export function Profile(): ReactNode {
  const me = useMe();
  const [opened, setOpened] = useState({ name: me.name, email: me.email });
  const [edited, setEdited] = useState(opened);
  const changes = changedFields(opened, { ...edited, email: edited.email.toLowerCase() });
  const action = useAction(
    ({ optional }: Fields) => body(api.PATCH('/api/v1/me', { body: { ...changes, password: optional('password') } })),
    {
      refreshes: [SESSION_KEY],
      says: 'Profile saved.',
      onDone({ name, email }) {
        setOpened({ name, email });
        setEdited({ name, email });
      },
    },
  );
  return (
    <Panel title="Profile" description="You sign in with this address, and reset links go to it.">
      <Form action={action}>
        <SimpleGrid cols={{ base: 1, sm: 2 }}>
          <TextInput
            label="Name"
            autoComplete="name"
            required
            value={edited.name}
            onChange={({ target }) => setEdited({ ...edited, name: target.value })}
            {...action.field('name')}
          />
          <TextInput
            label="E-mail address"
            type="email"
            autoComplete="username"
            required
            value={edited.email}
            onChange={({ target }) => setEdited({ ...edited, email: target.value })}
            {...action.field('email')}
          />
        </SimpleGrid>
        {changes.email !== undefined && <ConfirmIdentity {...action.field('password')} />}
        <Button type="submit" loading={action.isPending} mr="auto">
          Save profile
        </Button>
      </Form>
    </Panel>
  );
}

const THEMES: { value: MantineColorScheme; label: string }[] = [
  { value: 'auto', label: 'Automatic' },
  { value: 'light', label: 'Light' },
  { value: 'dark', label: 'Dark' },
];

export function Appearance(): ReactNode {
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  return (
    <Panel
      title="Theme"
      description="For this browser. Automatic follows your device."
      actions={<SegmentedControl aria-label="Theme" data={THEMES} value={colorScheme} onChange={setColorScheme} />}
    />
  );
}
