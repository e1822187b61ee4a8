import { NativeSelect, Text, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { DateTime } from 'luxon';
import type { ReactNode } from 'react';
import { api, body } from '../../api/client.ts';
import { VISITS_KEY } from '../../api/keys.ts';
import { useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { placesQuery } from '../places/queries.ts';
import type { Visit } from './queries.ts';

export function Correct({ visit, close }: { visit: Visit; close: () => void }): ReactNode {
  const { id, place } = visit;
  const zone = place.timeZone;
  const others = useQuery(placesQuery).data?.filter((each) => each.mode !== 'private' && each.id !== place.id);
  const shown = (field: 'arrivedAt' | 'leftAt'): string => {
    const time = visit[field];
    return time ? DateTime.fromISO(time, { zone }).toFormat("yyyy-MM-dd'T'HH:mm") : '';
  };
  const action = useAction(
    async ({ optional }: Fields) => {
      // Only what was changed is sent: the inputs drop the seconds, and a corrected time is never refined again.
      const changed = (field: 'arrivedAt' | 'leftAt'): string | undefined => {
        const typed = optional(field);
        return typed && typed !== shown(field) ? (DateTime.fromISO(typed, { zone }).toISO() ?? typed) : undefined;
      };
      const placeId = optional('placeId') === place.id ? undefined : optional('placeId');
      const correction = { placeId, arrivedAt: changed('arrivedAt'), leftAt: changed('leftAt') };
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
        defaultValue={shown('arrivedAt')}
        {...action.field('arrivedAt')}
      />
      <TextInput
        type="datetime-local"
        label="Left"
        description={`Both in ${zone} time.`}
        required={visit.leftAt !== null}
        defaultValue={shown('leftAt')}
        {...action.field('leftAt')}
      />
      <Text size="sm" c="dimmed">
        Calendars and webhooks get the correction. Other posts stay as they are.
      </Text>
    </DialogForm>
  );
}
