import {
  Button,
  type MantineColorScheme,
  SegmentedControl,
  SimpleGrid,
  TextInput,
  useMantineColorScheme,
} from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { api, body } from '../../api/client.ts';
import { SESSION_KEY } from '../../api/query-client.ts';
import { useMe } from '../../api/session.ts';
import { useAction } from '../../ui/action.ts';
import { type Fields, Form } from '../../ui/form.tsx';
import { Panel } from '../../ui/panel.tsx';
import { ConfirmIdentity } from '../../ui/password-fields.tsx';

export function Profile(): ReactNode {
  const me = useMe();
  const [email, setEmail] = useState(me.email);
  const action = useAction(
    ({ text, optional }: Fields) =>
      body(api.PATCH('/api/v1/me', { body: { name: text('name'), email, password: optional('password') } })),
    { refreshes: [SESSION_KEY], says: 'Profile saved.' },
  );
  return (
    <Panel title="Profile" description="You sign in with this address, and reset links go to it.">
      <Form action={action}>
        <SimpleGrid cols={{ base: 1, sm: 2 }}>
          <TextInput label="Name" autoComplete="name" required defaultValue={me.name} {...action.field('name')} />
          <TextInput
            label="E-mail address"
            type="email"
            autoComplete="username"
            required
            value={email}
            onChange={({ target }) => setEmail(target.value)}
            {...action.field('email')}
          />
        </SimpleGrid>
        {email.toLowerCase() !== me.email && <ConfirmIdentity {...action.field('password')} />}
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
