import { Button, Checkbox, Divider, Group, Stack, Text, TextInput } from '@mantine/core';
import { IconMapPin } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { changedFields } from '../../api/changes.ts';
import { api, body, type Schemas } from '../../api/client.ts';
import { PLACES_KEY } from '../../api/keys.ts';
import { formatDistance } from '../../format/amounts.ts';
import { useAction } from '../../ui/action.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { notify } from '../../ui/notify.ts';
import { Empty, Loaded } from '../../ui/states.tsx';
import { addedWords } from '../places/added-words.ts';
import { TakeoverNote } from '../places/takeover-note.tsx';
import { sourcesQuery } from './queries.ts';
import { IntervalField, isBroker, SourceForm } from './source-form.tsx';

interface Props {
  source: Schemas['PolledSource'];
  close: () => void;
}

const refreshes = [sourcesQuery.queryKey];

function Zones({ source: { id }, close }: Props): ReactNode {
  const query = useQuery({
    queryKey: ['zones', id],
    queryFn: () => body(api.GET('/api/v1/sources/{id}/places', { params: { path: { id } } })),
    staleTime: 60_000,
  });
  const zones = query.data?.items.map((zone) => ({ zone, key: `${zone.name} ${zone.lat} ${zone.lon}` })) ?? [];
  const action = useAction(
    ({ optional }: Fields) => {
      const items = zones.filter(({ key }) => optional(key)).map(({ zone }) => zone);
      return body(api.POST('/api/v1/places/add-many', { body: { items } }));
    },
    {
      refreshes: [PLACES_KEY],
      onDone({ items, alreadyThere }) {
        notify(addedWords(items.length, alreadyThere));
        close();
      },
    },
  );
  return (
    <Loaded query={query}>
      {() =>
        zones.length === 0 ? (
          <Empty icon={IconMapPin} title="It has no zones" />
        ) : (
          <DialogForm action={action} submit="Add as places" close={close}>
            {zones.map(({ zone: { name, radius }, key }, index) => (
              <Checkbox
                key={key}
                name={key}
                label={name}
                description={radius && `${formatDistance(radius)} around`}
                defaultChecked
                autoFocus={index === 0}
              />
            ))}
            <TakeoverNote />
          </DialogForm>
        )
      }
    </Loaded>
  );
}

function Remove({ source: { id }, close }: Props): ReactNode {
  const action = useAction((_: Fields) => body(api.DELETE('/api/v1/sources/{id}', { params: { path: { id } } })), {
    refreshes,
    says: 'The tracker is removed.',
  });
  return (
    <DialogForm action={action} submit="Remove tracker" danger close={close}>
      <Text size="sm">Sojourn stops reading from it and forgets its credentials. Your history and check-ins stay.</Text>
    </DialogForm>
  );
}

const TASKS = { zones: Zones, reconnect: SourceForm, remove: Remove };

export function ManageSource({ source, close }: Props): ReactNode {
  const [opened] = useState(source);
  const { id, name, interval, status, offersPlaces } = opened;
  const isEnabled = status !== 'paused';
  const params = { path: { id } };
  const [task, setTask] = useState<keyof typeof TASKS>();
  const action = useAction(
    ({ text }: Fields) => {
      const edited = {
        name: text('name'),
        interval: isBroker(opened) ? interval : Number(text('interval')),
        enabled: text('enabled') !== '',
      };
      const change = changedFields({ name, interval, enabled: isEnabled }, edited);
      return body(api.PATCH('/api/v1/sources/{id}', { params, body: change }));
    },
    { refreshes, onDone: close },
  );
  async function test(): Promise<void> {
    const { problem } = await body(api.POST('/api/v1/sources/{id}/test', { params }));
    if (problem) throw new Error(problem);
  }
  const Task = task && TASKS[task];
  if (Task) return <Task source={opened} close={close} />;
  return (
    <Stack>
      <DialogForm action={action} submit="Save" close={close}>
        <TextInput label="Name" required defaultValue={name} {...action.field('name')} />
        {!isBroker(opened) && <IntervalField defaultValue={interval} {...action.field('interval')} />}
        <Checkbox name="enabled" label={isBroker(opened) ? 'Listen to it' : 'Poll it'} defaultChecked={isEnabled} />
      </DialogForm>
      <Divider />
      <Group gap="xs">
        {offersPlaces && (
          <Button variant="default" onClick={() => setTask('zones')}>
            Add its zones as places
          </Button>
        )}
        <ActionButton run={test} says="The connection works.">
          Test
        </ActionButton>
        <Button variant="default" onClick={() => setTask('reconnect')}>
          Reconnect
        </Button>
        <Button variant="light" color="red" onClick={() => setTask('remove')}>
          Remove
        </Button>
      </Group>
    </Stack>
  );
}
