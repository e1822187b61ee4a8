import { NativeSelect, Text, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { changedFields } from '../../api/changes.ts';
import { api, body } from '../../api/client.ts';
import { VISITS_KEY } from '../../api/keys.ts';
import { useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { placesQuery } from '../places/queries.ts';
import type { Visit } from './queries.ts';
import { meantTime, shownTime } from './typed-time.ts';

export function Correct({ visit, close }: { visit: Visit; close: () => void }): ReactNode {
  // The visit is refetched while the form is open, and the form must not take that for the user's doing.
  const [{ id, place, arrivedAt, leftAt }] = useState(visit);
  const zone = place.timeZone;
  const others = useQuery(placesQuery).data?.filter((each) => each.mode !== 'private' && each.id !== place.id);
  const meant = (typed?: string): string | undefined => (typed ? meantTime(typed, zone) : undefined);
  const opened = { placeId: place.id, arrivedAt: shownTime(arrivedAt, zone), leftAt: shownTime(leftAt, zone) };
  const action = useAction(
    async ({ text }: Fields) => {
      const changed = changedFields(opened, {
        placeId: text('placeId'),
        arrivedAt: text('arrivedAt'),
        leftAt: text('leftAt'),
      });
      const correction = { ...changed, arrivedAt: meant(changed.arrivedAt), leftAt: meant(changed.leftAt) };
      if (!Object.values(correction).some(Boolean)) throw new Error('Change the place or a time first.');
      await body(api.PATCH('/api/v1/checkins/{id}', { params: { path: { id } }, body: correction }));
    },
    { refreshes: [VISITS_KEY], says: 'The visit is corrected.', onDone: close },
  );
  return (
    <DialogForm action={action} submit="Save" close={close}>
      <NativeSelect
        label="Place"
        data={[place, ...(others ?? [])].map((each) => ({ value: each.id, label: each.name }))}
        {...action.field('placeId')}
      />
      <TextInput
        type="datetime-local"
        label="Arrived"
        required
        defaultValue={opened.arrivedAt}
        {...action.field('arrivedAt')}
      />
      <TextInput
        type="datetime-local"
        label="Left"
        description={`Both in ${zone} time.`}
        required={opened.leftAt !== ''}
        defaultValue={opened.leftAt}
        {...action.field('leftAt')}
      />
      <Text size="sm" c="dimmed">
        {visit.logOnly
          ? 'Nothing is sent.'
          : 'Calendars and webhooks get the correction. Other posts stay as they are.'}
      </Text>
    </DialogForm>
  );
}
