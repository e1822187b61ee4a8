import { TagsInput, Text, TextInput } from '@mantine/core';
import { skipToken, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { changedFields } from '../../../api/changes.ts';
import { api, body, type Schemas } from '../../../api/client.ts';
import { VISITS_KEY } from '../../../api/keys.ts';
import { useAction } from '../../../ui/action.ts';
import { DialogForm } from '../../../ui/dialog.tsx';
import type { Fields } from '../../../ui/form.tsx';
import { JOURNAL_KEYS } from '../../venues/queries.ts';

type Venue = Schemas['OwnVenue'];

export function useVenue(id: string | undefined): Venue | undefined {
  return useQuery({
    queryKey: [...VISITS_KEY, 'venue', id],
    queryFn: id ? () => body(api.GET('/api/v1/venues/{id}', { params: { path: { id } } })) : skipToken,
  }).data;
}

export function EditVenue({ venue, close }: { venue: Venue; close: () => void }): ReactNode {
  const [opened] = useState(venue);
  const [tags, setTags] = useState(opened.tags);
  const action = useAction(
    ({ text }: Fields) => {
      const edited = { name: text('name'), category: text('category').trim() || null, tags };
      return body(
        api.PATCH('/api/v1/venues/{id}', { params: { path: { id: opened.id } }, body: changedFields(opened, edited) }),
      );
    },
    { refreshes: JOURNAL_KEYS, onDone: close },
  );
  return (
    <DialogForm action={action} submit="Save venue" close={close}>
      <TextInput
        label="Name"
        required
        maxLength={200}
        defaultValue={opened.name}
        data-autofocus
        {...action.field('name')}
      />
      <TextInput label="Category" maxLength={200} defaultValue={opened.category ?? ''} {...action.field('category')} />
      <TagsInput label="Tags" value={tags} onChange={setTags} />
      <Text size="sm" c="dimmed">
        Your past visits here change too.
      </Text>
    </DialogForm>
  );
}
