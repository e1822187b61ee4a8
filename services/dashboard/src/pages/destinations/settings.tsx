import { Button, Checkbox, Group, Stack, Text, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import { changedFields } from '../../api/changes.ts';
import { body } from '../../api/client.ts';
import { DESTINATIONS_KEY } from '../../api/keys.ts';
import { formatCount } from '../../format/amounts.ts';
import { useAction } from '../../ui/action.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { ConfirmButton } from '../../ui/confirm.tsx';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import { type Fields, Form, fieldsOf } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Panel } from '../../ui/panel.tsx';
import { WHOLE_NUMBER } from '../../ui/whole-number.ts';
import { AllowHost } from '../admin/allow-host.tsx';
import { type Destination, receivesPlace } from '../places/audience.tsx';
import { placesQuery } from '../places/queries.ts';
import { NightsAt } from './audience.tsx';
import { connect, Revealed } from './connection.tsx';
import { DeparturesField, readDepartures } from './departures.tsx';
import { type Changes, changeDestination, type Kind } from './queries.ts';
import { useScope } from './scope.ts';
import { changedSettings, moveWarning, SettingFields } from './setting-fields.tsx';

interface Props {
  destination: Destination;
  kind: Kind;
}

/** Only what has changed is sent: even an unchanged setting can start a confirmation, or resume a destination. */
function changesIn(fields: Fields, opened: Destination, kind: Kind): Changes {
  const preferences = changedFields(opened, {
    name: fields.text('name'),
    sendsCheckins: fields.text('sendsCheckins') !== '',
    ...readDepartures(kind, fields),
    dailyCap: Number(fields.optional('dailyCap') ?? opened.dailyCap),
  });
  const settings = changedSettings(fields, opened, kind);
  return { ...preferences, settings: Object.keys(settings).length > 0 ? settings : undefined };
}

function SettingsForm({ destination, kind }: Props): ReactNode {
  const { id } = destination;
  const scope = useScope();
  // A group's destination is never opted in to places: it is for members alone, or gets nothing.
  const seenByOthers = destination.seenByOthers && !scope.groupId;
  const [{ opened, saves }, setForm] = useState({ opened: destination, saves: 0 });
  const [typed, setTyped] = useState<Fields>();
  const optedIn = useQuery(placesQuery).data?.filter((place) => receivesPlace(destination, place.id)) ?? [];
  const action = useAction((fields: Fields) => changeDestination(id, changesIn(fields, opened, kind), scope), {
    says: 'The settings are saved.',
    onDone(saved) {
      setForm({ opened: saved, saves: saves + 1 });
      setTyped(undefined);
    },
  });
  const { name, dailyCap, sendsCheckins } = opened;
  return (
    <Form action={action}>
      {/* The key refills the inputs with what was saved, which may hold changes made elsewhere. */}
      <Stack
        key={saves}
        onChange={({ currentTarget }) => setTyped(fieldsOf(currentTarget.closest('form') as HTMLFormElement))}
      >
        <TextInput label="Name" required defaultValue={name} {...action.field('name')} />
        <SettingFields
          fields={kind.fields}
          saved={opened}
          warningOf={(field) => typed && moveWarning(field, changedSettings(typed, opened, kind), destination, kind)}
          bind={(field) => action.field(`settings.${field}`)}
        />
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
            {...WHOLE_NUMBER}
            required
            defaultValue={dailyCap}
            {...action.field('dailyCap')}
          />
        )}
        <Checkbox name="sendsCheckins" label="Send check-ins here" defaultChecked={sendsCheckins} />
        <DeparturesField kind={kind} isOn={opened.sendsDepartures} />
      </Stack>
      <AllowHost refusal={action.error?.message} />
      <Group justify="flex-end">
        <Button type="submit" loading={action.isPending}>
          Save settings
        </Button>
      </Group>
    </Form>
  );
}

function ReplaceSecret({ id, what, close }: { id: string; what: string; close: () => void }): ReactNode {
  const { api } = useScope();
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
  const { api, list } = useScope();
  const what = kind.kind === 'icalendar' ? 'feed address' : 'signing secret';
  async function remove(): Promise<void> {
    await body(api.DELETE('/api/v1/destinations/{id}', { params: { path: { id } } }));
    navigate(list.href, { replace: true });
  }
  return (
    <>
      <Panel title="Settings">
        {/* A browser's settings are its subscription, which nobody types. */}
        <SettingsForm destination={destination} kind={kind.connects === 'browser' ? { ...kind, fields: [] } : kind} />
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
