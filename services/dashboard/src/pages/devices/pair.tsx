import { Radio, Stack, TextInput } from '@mantine/core';
import { IconQrcode } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { useAction } from '../../ui/action.ts';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Pairing } from './pairing.tsx';
import { appsQuery, devicesQuery } from './queries.ts';

const PLATFORMS = { android: 'Android', ios: 'iPhone' };

function NewDevice({ close }: { close: () => void }): ReactNode {
  const apps = useQuery(appsQuery);
  const action = useAction(
    ({ text }: Fields) =>
      body(api.POST('/api/v1/devices', { body: { name: text('name'), app: text('app') as Schemas['Device']['app'] } })),
    { refreshes: [devicesQuery.queryKey] },
  );
  if (action.data) return <Pairing paired={action.data} close={close} />;
  return (
    <Loaded query={apps}>
      {({ items }) => (
        <DialogForm action={action} submit="Show the set-up" close={close}>
          <TextInput label="Name" required defaultValue="My phone" {...action.field('name')} />
          <Radio.Group label="The app that will send its position" name="app" defaultValue={items[0]?.app}>
            <Stack gap="sm" mt={4}>
              {items.map(({ app, name, summary, platforms }) => (
                <Radio
                  key={app}
                  value={app}
                  label={[name, platforms.map((each) => PLATFORMS[each]).join(' and ')].filter(Boolean).join(' · ')}
                  description={summary}
                />
              ))}
            </Stack>
          </Radio.Group>
        </DialogForm>
      )}
    </Loaded>
  );
}

export function PairButton({ variant = 'filled' }: { variant?: 'filled' | 'default' }): ReactNode {
  return (
    <DialogButton
      variant={variant}
      label="Pair a phone"
      title="Pair a phone"
      wide
      leftSection={<IconQrcode size={18} aria-hidden />}
    >
      {(close) => <NewDevice close={close} />}
    </DialogButton>
  );
}
