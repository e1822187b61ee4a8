import { Button, Checkbox, Group, Stack, Text, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { api, body } from '../../api/client.ts';
import { DESTINATIONS_KEY } from '../../api/keys.ts';
import { formatCount } from '../../format/amounts.ts';
import { useAction } from '../../ui/action.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { ConfirmButton } from '../../ui/confirm.tsx';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import { type Fields, Form } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Panel } from '../../ui/panel.tsx';
import { type Destination, receivesPlace } from '../places/audience.tsx';
import { placesQuery } from '../places/queries.ts';
import { NightsAt } from './audience.tsx';
import { connect, Revealed } from './connection.tsx';
import { changeDestination, type Kind } from './queries.ts';
import { readSettings, SettingFields } from './setting-fields.tsx';

interface Props {
  destination: Destination;
  kind: Kind;
}

function SettingsForm({ destination, kind }: Props): ReactNode {
  const { id, name, dailyCap, sendsCheckins, seenByOthers, settings: saved } = destination;
  const optedIn = useQuery(placesQuery).data?.filter((place) => receivesPlace(destination, place.id)) ?? [];
  const action = useAction(
    (fields: Fields) => {
      // Send only changed settings: even an unchanged one can start a confirmation, or resume a refused destination.
      const changed = readSettings(kind, fields, 'settings.').filter(
        ([field, value]) => value !== (saved[field] ?? null) || destination.storedSecrets.includes(field),
      );
      return changeDestination(id, {
        name: fields.text('name'),
        sendsCheckins: fields.text('sendsCheckins') !== '',
        dailyCap: Number(fields.optional('dailyCap') ?? dailyCap),
        settings: changed.length > 0 ? Object.fromEntries(changed) : undefined,
      });
    },
    { says: 'The settings are saved.' },
  );
  return (
    <Form action={action}>
      <TextInput label="Name" required defaultValue={name} {...action.field('name')} />
      <SettingFields fields={kind.fields} saved={destination} bind={(field) => action.field(`settings.${field}`)} />
      {seenByOthers && kind.fields.length > 0 && optedIn.length > 0 && (
        <>
          <Notice>A wider audience applies at once to the {formatCount(optedIn.length, 'place')} switched on.</Notice>
          <NightsAt places={optedIn} />
        </>
      )}
      {seenByOthers && (
        <TextInput
          label="Most posts a day"
          description="So that a faulty phone cannot flood your friends."
          type="number"
          required
          defaultValue={dailyCap}
          {...action.field('dailyCap')}
        />
      )}
      <Checkbox name="sendsCheckins" label="Send check-ins here" defaultChecked={sendsCheckins} />
      <Group justify="flex-end">
        <Button type="submit" loading={action.isPending}>
          Save settings
        </Button>
      </Group>
    </Form>
  );
}

function ReplaceSecret({ id, what, close }: { id: string; what: string; close: () => void }): ReactNode {
  const action = useAction((_: Fields) =>
    body(api.POST('/api/v1/destinations/{id}/secret', { params: { path: { id } } })),
  );
  if (action.data) {
    return (
      <Stack>
        <Revealed {...action.data} />
        <Button autoFocus onClick={close}>
          Done
        </Button>
      </Stack>
    );
  }
  return (
    <DialogForm action={action} submit="Replace it" danger close={close}>
      <Text size="sm">The old {what} stops working at once.</Text>
    </DialogForm>
  );
}

export function Settings({ destination, kind }: Props): ReactNode {
  const { id, name } = destination;
  const [, navigate] = useLocation();
  const what = kind.kind === 'icalendar' ? 'feed address' : 'signing secret';
  async function remove(): Promise<void> {
    await body(api.DELETE('/api/v1/destinations/{id}', { params: { path: { id } } }));
    navigate('/destinations', { replace: true });
  }
  return (
    <>
      <Panel title="Settings">
        <SettingsForm destination={destination} kind={kind} />
      </Panel>
      <Group gap="xs">
        {kind.hasSecret && (
          <DialogButton label={`Replace the ${what}`} title={`A new ${what}`}>
            {(close) => <ReplaceSecret {...{ id, what, close }} />}
          </DialogButton>
        )}
        {kind.connects === 'oauth' && destination.status === 'ready' && (
          <ActionButton run={() => connect(id)}>Connect again</ActionButton>
        )}
        <ConfirmButton
          label="Delete"
          color="red"
          variant="light"
          title={`Delete ${name}?`}
          submit="Delete destination"
          run={remove}
          refreshes={[DESTINATIONS_KEY]}
        >
          Nothing more is sent there. What has been posted stays, and can no longer be taken down from here. A take-down
          that is pending stays listed, for you to finish by hand.
        </ConfirmButton>
      </Group>
    </>
  );
}
