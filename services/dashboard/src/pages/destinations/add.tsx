import { Badge, Button, Checkbox, Modal, Stack, Text, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { body } from '../../api/client.ts';
import { DESTINATIONS_KEY } from '../../api/keys.ts';
import { type Action, useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { notifyFailure } from '../../ui/notify.ts';
import { Loaded } from '../../ui/states.tsx';
import { Tile, Tiles } from '../../ui/tiles.tsx';
import { AllowHost } from '../admin/allow-host.tsx';
import type { Destination } from '../places/audience.tsx';
import { connect, Revealed } from './connection.tsx';
import { DeparturesField, readDepartures } from './departures.tsx';
import { KIND_ICONS } from './icons.ts';
import { type Kind, kindsQuery } from './queries.ts';
import { useScope } from './scope.ts';
import { readSettings, SettingFields } from './setting-fields.tsx';

const SUBMITS: Partial<Record<Kind['connects'], string>> = { oauth: 'Connect', confirmation: 'Add and ask to confirm' };

const EVERY_PLACE = 'It gets every place from now on, unless you treat it as seen by other people.';
const NO_PLACE = 'No place is sent until you switch it on.';
const FIRST_PLACES: Record<Kind['kind'], string> = {
  webhook: EVERY_PLACE,
  mqtt: EVERY_PLACE,
  icalendar: EVERY_PLACE,
  'google-calendar': EVERY_PLACE,
  email: 'Your own address gets every place, and any other only those that you switch on.',
  ntfy: 'A protected topic gets every place, and any other only those that you switch on.',
  swarm: NO_PLACE,
  mastodon: NO_PLACE,
  'facebook-page': NO_PLACE,
  'facebook-share': NO_PLACE,
  'web-push': EVERY_PLACE,
};

const ALL_SHARED = 'It gets what any member shares from now on, and every member is told of it.';
const GROUP_AUDIENCES: Partial<Record<Kind['kind'], string>> = {
  email: 'The recipient. It must be the address with which a member signs in.',
  ntfy: 'Whoever can read the topic. It must be a protected one.',
};

/** E-mail is always available, as it can go through the user's own server. */
function isUnavailable({ kind, missingOperatorKeys }: Kind): boolean {
  return missingOperatorKeys.length > 0 && kind !== 'email';
}

/** Sorts the kinds that anyone can use first, then webhooks, then those that the operator has not set up. */
function rankOf(kind: Kind): number {
  return isUnavailable(kind) ? 2 : Number(kind.kind === 'webhook');
}

const GROUP_DESCRIPTIONS: Partial<Record<Kind['kind'], string>> = {
  webhook: 'Posts each shared arrival, departure and missed arrival to a program, signed.',
  ntfy: 'Sends the group’s news to a protected ntfy topic.',
  email: 'Mails the group’s news to one of its members.',
  icalendar: 'A calendar of the shared visits, to subscribe to.',
  mqtt: 'Publishes to a broker. Home Assistant gets a device for each person.',
};

function descriptionOf({ kind, description }: Kind, groupId: string | undefined): string {
  return (groupId && GROUP_DESCRIPTIONS[kind]) || description;
}

function MissingKeys({ kind }: { kind: Kind }): ReactNode {
  if (kind.missingOperatorKeys.length === 0) return null;
  return (
    <Notice tone="warning">
      The operator has not set {kind.missingOperatorKeys.join(' and ')}
      {isUnavailable(kind) ? `, which ${kind.title} needs.` : ', so give a mail server of your own.'}
    </Notice>
  );
}

/** Required fields, and those that decide the audience, come first. The rest are collapsed until needed. */
function NewFields({ kind, bind }: { kind: Kind; bind: Action<Fields, unknown>['field'] }): ReactNode {
  const first = kind.fields.filter(({ required, type }) => required || type === 'choice' || type === 'switch');
  const rest = kind.fields.filter((field) => !first.includes(field));
  const isNeeded = kind.missingOperatorKeys.length > 0 || rest.some(({ name }) => bind(name).error);
  const { groupId } = useScope();
  const details = useRef<HTMLDetailsElement>(null);
  useLayoutEffect(() => {
    if (isNeeded && details.current) details.current.open = true;
  }, [isNeeded]);
  return (
    <>
      <Notice title="Who will see a check-in">
        {groupId
          ? `${GROUP_AUDIENCES[kind.kind] ?? kind.audience} ${ALL_SHARED}`
          : `${kind.audience} ${FIRST_PLACES[kind.kind]}`}
      </Notice>
      <SettingFields fields={first} bind={bind} />
      {rest.length > 0 && (
        <details ref={details}>
          <Text component="summary" size="sm" fw={550} style={{ cursor: 'pointer' }}>
            More settings
          </Text>
          <Stack mt="sm">
            <SettingFields fields={rest} bind={bind} />
          </Stack>
        </details>
      )}
      <TextInput label="Name" required defaultValue={kind.title} {...bind('name')} />
      {!groupId && (
        <>
          <Checkbox name="markedSeenByOthers" label="Treat it as seen by other people" />
          <Checkbox
            name="sendsVenues"
            label="Also send venues"
            description="Check-ins away from your places. Other people see one only after your yes."
          />
        </>
      )}
      <DeparturesField kind={kind} />
      {kind.takesNotices && !groupId && <Checkbox name="sendsNotices" label="Also send questions and faults here" />}
    </>
  );
}

interface NewDestinationProps {
  kind: Kind;
  close: () => void;
  onAdded: (destination: Destination) => void;
}

function NewDestination({ kind, close, onAdded }: NewDestinationProps): ReactNode {
  const { api, groupId } = useScope();
  const action = useAction(
    (fields: Fields) => {
      const settings = Object.fromEntries(readSettings(kind, fields).filter(([, value]) => value !== null));
      const preferences = {
        name: fields.text('name'),
        sendsNotices: fields.text('sendsNotices') !== '',
        sendsVenues: fields.text('sendsVenues') !== '',
        ...readDepartures(kind, fields),
        markedSeenByOthers: fields.text('markedSeenByOthers') !== '',
      };
      // The settings are known only from `/destination-kinds`, so no one member of the union describes them.
      return body(
        api.POST('/api/v1/destinations', { body: { kind: kind.kind, ...preferences, ...settings } as never }),
      );
    },
    {
      refreshes: [DESTINATIONS_KEY],
      async onDone(added) {
        if (kind.connects === 'oauth') await connect(added.id).catch(notifyFailure);
        if (!kind.hasSecret) onAdded(added);
      },
    },
  );
  const added = action.data;
  if (added && kind.hasSecret) {
    return (
      <Stack>
        <Revealed {...added} />
        <Button autoFocus onClick={() => onAdded(added)}>
          Done
        </Button>
      </Stack>
    );
  }
  const about = (
    <>
      <Text size="sm">{descriptionOf(kind, groupId)}</Text>
      <MissingKeys kind={kind} />
    </>
  );
  if (isUnavailable(kind)) return <Stack>{about}</Stack>;
  return (
    <DialogForm action={action} submit={SUBMITS[kind.connects] ?? 'Add destination'} close={close}>
      {about}
      <NewFields kind={kind} bind={action.field} />
      <AllowHost refusal={action.error?.message} />
    </DialogForm>
  );
}

/** Every kind that has a form, which its tile opens. A browser has `PushSwitch` instead. */
export function KindTiles({ onAdded }: Pick<NewDestinationProps, 'onAdded'>): ReactNode {
  const query = useQuery(kindsQuery);
  const { groupId } = useScope();
  const [{ kind, opened }, setChosen] = useState<{ kind?: Kind; opened: boolean }>({ opened: false });
  const close = (): void => setChosen({ kind, opened: false });
  const finish = (destination: Destination): void => {
    close();
    onAdded(destination);
  };
  return (
    <>
      <Loaded query={query}>
        {({ items }) => (
          <Tiles>
            {items
              .filter(({ connects, forGroups }) => (groupId ? forGroups : connects !== 'browser'))
              .toSorted((a, b) => rankOf(a) - rankOf(b))
              .map((each) => (
                <Tile
                  key={each.kind}
                  icon={KIND_ICONS[each.kind]}
                  title={each.title}
                  badges={isUnavailable(each) && <Badge color="gray">Needs the operator</Badge>}
                  onClick={() => setChosen({ kind: each, opened: true })}
                >
                  {descriptionOf(each, groupId)}
                </Tile>
              ))}
          </Tiles>
        )}
      </Loaded>
      <Modal opened={opened} onClose={close} title={kind?.title} closeOnClickOutside={false}>
        {kind && <NewDestination key={kind.kind} kind={kind} close={close} onAdded={finish} />}
      </Modal>
    </>
  );
}
