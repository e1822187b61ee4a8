import { Modal, SimpleGrid, Text, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { changedFields } from '../../api/changes.ts';
import { api, body, type Schemas } from '../../api/client.ts';
import { GROUPS_KEY } from '../../api/keys.ts';
import { formatCount } from '../../format/amounts.ts';
import { useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import { type Fields, Problem } from '../../ui/form.tsx';
import { LookUp } from '../../ui/look-up.tsx';
import { Panel } from '../../ui/panel.tsx';
import { WHOLE_NUMBER } from '../../ui/whole-number.ts';
import { listOf } from '../venues/words.ts';

type Details = Schemas['GroupDetails'];
type Cap = keyof Details['caps'];

const CAPS: [Cap, label: string][] = [
  ['people', 'People'],
  ['places', 'Places'],
  ['rate', 'Fixes a second'],
];

/** Null stands for the default. */
function capsFrom(read: (cap: Cap) => number | string | undefined): Partial<Record<Cap, number | null>> {
  return Object.fromEntries(CAPS.map(([cap]) => [cap, read(cap) === undefined ? null : Number(read(cap))]));
}

function CapsForm({ id, owners, stored, caps, ownCaps, close }: Details & { close: () => void }): ReactNode {
  const action = useAction(
    ({ optional }: Fields) => {
      const [before, after] = [capsFrom((cap) => ownCaps[cap]), capsFrom((cap) => optional(`caps.${cap}`))];
      const request = { params: { path: { id } }, body: { caps: changedFields(before, after) } };
      return body(api.PATCH('/api/v1/admin/groups/{id}', request));
    },
    { refreshes: [GROUPS_KEY], says: 'Saved.', onDone: close },
  );
  return (
    <DialogForm action={action} submit="Save" close={close}>
      <Text size="sm">
        Owned by {listOf(owners)}. It holds {formatCount(stored.people, 'person', 'people')} and{' '}
        {formatCount(stored.places, 'place')}.
      </Text>
      <SimpleGrid type="container" cols={{ base: 1, '14rem': 2 }} spacing="sm">
        {CAPS.map(([cap, label]) => (
          <TextInput
            key={cap}
            label={label}
            {...WHOLE_NUMBER}
            placeholder={ownCaps[cap] === undefined ? `Default: ${caps[cap]}` : 'Default'}
            defaultValue={ownCaps[cap]}
            {...action.field(`caps.${cap}`)}
          />
        ))}
      </SimpleGrid>
      <Text size="sm" c="dimmed">
        An empty field means the default, which all of an owner’s groups share. A lower cap deletes nothing.
      </Text>
    </DialogForm>
  );
}

export function GroupCaps(): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  const find = useAction((id: string) => body(api.GET('/api/v1/admin/groups/{id}', { params: { path: { id } } })), {
    onDone: () => setOpen(true),
  });
  return (
    <Panel title="A group’s caps" description="Its owners find its id under Manage › Settings › Application.">
      <LookUp label="Group id" maxLength={100} onSubmit={(id) => find.mutate(id.trim() || id)} />
      {find.error && <Problem>{find.error.message}</Problem>}
      <Modal opened={isOpen} onClose={close} title="The group’s caps" closeOnClickOutside={false}>
        {find.data && <CapsForm {...find.data} close={close} />}
      </Modal>
    </Panel>
  );
}
