import { Text, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { changedFields } from '../../api/changes.ts';
import { api, body, type Schemas } from '../../api/client.ts';
import { useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { TagsField } from '../tags/tags-field.tsx';
import { JOURNAL_KEYS } from './queries.ts';

export function EditVenue({ venue, close }: { venue: Schemas['OwnVenue']; close: () => void }): ReactNode {
  const [opened] = useState(venue);
  const [tags, setTags] = useState(opened.tags);
  const action = useAction(
    ({ text }: Fields) => {
      const edited = { name: text('name'), category: text('category').trim() || null, tags };
      const params = { path: { id: opened.id } };
      return body(api.PATCH('/api/v1/venues/{id}', { params, body: changedFields<typeof edited>(opened, edited) }));
    },
    { refreshes: JOURNAL_KEYS, says: 'The venue is saved.', onDone: close },
  );
  return (
    <DialogForm action={action} submit="Save" close={close}>
      <TextInput label="Name" required maxLength={200} defaultValue={opened.name} {...action.field('name')} />
      <TextInput label="Category" maxLength={200} defaultValue={opened.category ?? ''} {...action.field('category')} />
      <TagsField value={tags} onChange={setTags} />
      <Text size="sm" c="dimmed">
        This applies to all your visits there. Nothing is sent.
      </Text>
    </DialogForm>
  );
}
