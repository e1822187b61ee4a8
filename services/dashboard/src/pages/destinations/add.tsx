import { Badge, Button, Checkbox, Modal, Stack, Text, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { api, body } from '../../api/client.ts';
import { useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { notifyFailure } from '../../ui/notify.ts';
import { Loaded } from '../../ui/states.tsx';
import { Tile, Tiles } from '../../ui/tiles.tsx';
import { connect, Revealed } from './connection.tsx';
import { KIND_ICONS } from './icons.ts';
import { DESTINATIONS_KEY, type Destination, type Kind, kindsQuery } from './queries.ts';
import { readSettings, SettingFields } from './setting-fields.tsx';

const SUBMITS = { 'at-once': 'Add destination', oauth: 'Connect', confirmation: 'Add and ask to confirm' };

/** Mail can go through a server of the user's own. */
function isUnavailable({ kind, missingOperatorKeys }: Kind): boolean {
  return missingOperatorKeys.length > 0 && kind !== 'email';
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

interface NewDestinationProps {
  kind: Kind;
  close: () => void;
  onAdded: (destination: Destination) => void;
}

function NewDestination({ kind, close, onAdded }: NewDestinationProps): ReactNode {
  const action = useAction(
    (fields: Fields) => {
      const settings = Object.fromEntries(readSettings(kind, fields).filter(([, value]) => value !== null));
      const preferences = {
        name: fields.text('name'),
        sendsNotices: fields.text('sendsNotices') !== '',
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
      <Text size="sm">{kind.description}</Text>
      <MissingKeys kind={kind} />
    </>
  );
  if (isUnavailable(kind)) return <Stack>{about}</Stack>;
  return (
    <DialogForm action={action} submit={SUBMITS[kind.connects]} close={close}>
      {about}
      <Notice title="Who will see a check-in">
        {kind.audience} Where other people could, nothing is sent until you switch a place on.
      </Notice>
      <SettingFields kind={kind} bind={action.field} />
      <TextInput label="Name" required defaultValue={kind.title} {...action.field('name')} />
      <Checkbox
        name="markedSeenByOthers"
        label="Other people can see it"
        description="It then starts with no places."
      />
      {kind.takesNotices && (
        <Checkbox
          name="sendsNotices"
          label="Also send questions and faults here"
          defaultChecked={kind.kind === 'ntfy'}
        />
      )}
    </DialogForm>
  );
}

/** Every kind, each of which opens its form. */
export function KindTiles({ onAdded }: Pick<NewDestinationProps, 'onAdded'>): ReactNode {
  const query = useQuery(kindsQuery);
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
              .toSorted((a, b) => Number(isUnavailable(a)) - Number(isUnavailable(b)))
              .map((each) => (
                <Tile
                  key={each.kind}
                  icon={KIND_ICONS[each.kind]}
                  title={each.title}
                  badges={isUnavailable(each) && <Badge color="gray">Needs the operator</Badge>}
                  onClick={() => setChosen({ kind: each, opened: true })}
                >
                  {each.description}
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
