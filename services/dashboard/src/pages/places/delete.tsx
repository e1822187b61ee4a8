import { type ButtonProps, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, body } from '../../api/client.ts';
import { PLACES_KEY } from '../../api/keys.ts';
import { useAction } from '../../ui/action.ts';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import type { Place } from './modes.ts';
import { requireWarning, UncoverWarning } from './privacy/uncovering.tsx';

interface Deletion {
  places: Place[];
  /** Their name, or their number. */
  called: string;
  submit: string;
  onDeleted: () => void;
}

function DeleteForm({ places, called, submit, onDeleted, close }: Deletion & { close: () => void }): ReactNode {
  const deletion = { places, edit: () => null };
  const action = useAction(
    async (_: Fields) => {
      await requireWarning(deletion);
      await body(api.POST('/api/v1/places/delete-many', { body: { ids: places.map(({ id }) => id) } }));
      onDeleted();
    },
    { refreshes: [PLACES_KEY], says: `Deleted ${called}.`, onDone: close },
  );
  return (
    <DialogForm action={action} submit={submit} danger close={close}>
      <Text size="sm">{places.length === 1 ? 'Its' : 'Their'} check-ins stay.</Text>
      <UncoverWarning {...deletion} />
    </DialogForm>
  );
}

export function DeletePlaces({ places, called, submit, onDeleted, ...button }: Deletion & ButtonProps): ReactNode {
  return (
    <DialogButton {...button} label="Delete" title={`Delete ${called}?`} disabled={places.length === 0}>
      {(close) => <DeleteForm {...{ places, called, submit, onDeleted, close }} />}
    </DialogButton>
  );
}
