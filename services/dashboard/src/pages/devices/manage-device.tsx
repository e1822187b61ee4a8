import { Button, Checkbox, Divider, Group, Radio, Stack, Text, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { changedFields } from '../../api/changes.ts';
import { api, body, type Schemas } from '../../api/client.ts';
import { useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { PasswordField } from '../../ui/password-fields.tsx';
import { Pairing } from './pairing.tsx';
import { devicesQuery } from './queries.ts';

interface Props {
  device: Schemas['Device'];
  close: () => void;
}

const refreshes = [devicesQuery.queryKey];

/** Takes the focus, as the button that had it has been removed. */
function takeFocus(element: HTMLElement | null): void {
  element?.focus();
}

function Edit({ device, close }: Props): ReactNode {
  const [{ id, name, app, sendRegions, encrypted }] = useState(device);
  const isOwnTracks = app === 'owntracks';
  const action = useAction(
    ({ text, optional }: Fields) => {
      const encryptionKey = optional('encryptionKey') ?? (optional('plain') ? null : undefined);
      const ownTracks = isOwnTracks && { sendRegions: text('sendRegions') !== '', encryptionKey };
      const change = changedFields({ name, sendRegions }, { name: text('name'), ...ownTracks });
      return body(api.PATCH('/api/v1/devices/{id}', { params: { path: { id } }, body: change }));
    },
    { refreshes, onDone: close },
  );
  return (
    <DialogForm action={action} submit="Save" close={close}>
      <TextInput label="Name" required defaultValue={name} {...action.field('name')} />
      {isOwnTracks && (
        <>
          <Checkbox
            name="sendRegions"
            label="Send my nearest places to the phone"
            description="It then wakes as you arrive. Without them, it may report only every 500 m. An iPhone chimes at each of them, even in passing, unless you silence OwnTracks under Settings › Notifications."
            defaultChecked={sendRegions}
          />
          <PasswordField
            label="Encryption key"
            description="The same key must be set in the app."
            placeholder={encrypted ? 'Stored. Type to replace it.' : 'Optional'}
            required={false}
            autoComplete="new-password"
            {...action.field('encryptionKey')}
          />
          {encrypted && <Checkbox name="plain" label="Remove the stored key" />}
        </>
      )}
    </DialogForm>
  );
}

function Rotate({ device: { id }, close }: Props): ReactNode {
  const action = useAction(
    ({ text }: Fields) =>
      body(
        api.POST('/api/v1/devices/{id}/rotate', {
          params: { path: { id } },
          body: { keepOld: text('old') === 'keep' },
        }),
      ),
    { refreshes },
  );
  if (action.data) return <Pairing paired={action.data} close={close} />;
  return (
    <DialogForm action={action} submit="Show the set-up" close={close}>
      <Radio.Group name="old" defaultValue="keep" label="The device gets a new password. And the old one?">
        <Stack gap="sm" mt={4}>
          <Radio value="keep" autoFocus label="Keep it until the new one is used" description="No fix is lost." />
          <Radio value="revoke" label="Revoke it now" description="For a lost phone, or a password that has leaked." />
        </Stack>
      </Radio.Group>
    </DialogForm>
  );
}

function Revoke({ device: { id }, close }: Props): ReactNode {
  const action = useAction((_: Fields) => body(api.DELETE('/api/v1/devices/{id}', { params: { path: { id } } })), {
    refreshes,
    says: 'The device is removed.',
  });
  return (
    <DialogForm action={action} submit="Revoke and remove" danger close={close}>
      <Text size="sm" tabIndex={-1} ref={takeFocus} style={{ outline: 'none' }}>
        Its password stops working at once. The history and check-ins that came from it stay.
      </Text>
    </DialogForm>
  );
}

export function ManageDevice(props: Props): ReactNode {
  const [task, setTask] = useState<'rotate' | 'revoke'>();
  if (task) return task === 'rotate' ? <Rotate {...props} /> : <Revoke {...props} />;
  return (
    <Stack>
      <Edit {...props} />
      <Divider />
      <Group gap="xs">
        <Button variant="default" onClick={() => setTask('rotate')}>
          Pair again
        </Button>
        <Button variant="light" color="red" onClick={() => setTask('revoke')}>
          Revoke
        </Button>
      </Group>
    </Stack>
  );
}
