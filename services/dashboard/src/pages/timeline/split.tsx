import { Text, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, body } from '../../api/client.ts';
import { VISITS_KEY } from '../../api/keys.ts';
import { useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import type { Visit } from './queries.ts';
import { meantTime, shownTime } from './typed-time.ts';
import { spanOfVisit } from './visit-words.ts';

export function Split({ visit, close }: { visit: Visit; close: () => void }): ReactNode {
  const { id, number, arrivedAt, leftAt, logOnly } = visit;
  const zone = visit.place.timeZone;
  const middle = new Date((Date.parse(arrivedAt) + Date.parse(leftAt ?? arrivedAt)) / 2).toISOString();
  const action = useAction(
    ({ text, optional }: Fields) => {
      const back = optional('returnedAt');
      const times = { leftAt: meantTime(text('leftAt'), zone), returnedAt: back && meantTime(back, zone) };
      return body(api.POST('/api/v1/visits/{id}/split', { params: { path: { id } }, body: times }));
    },
    { refreshes: [VISITS_KEY], says: 'It is two visits now.', onDone: close },
  );
  return (
    <DialogForm action={action} submit="Split visit" close={close}>
      <Text size="sm">{spanOfVisit(visit, {})}</Text>
      <TextInput
        type="datetime-local"
        label="The first part ends"
        required
        defaultValue={shownTime(middle, zone)}
        {...action.field('leftAt')}
      />
      <TextInput
        type="datetime-local"
        label="The second begins"
        description={`Leave it empty if there was no break. Both in ${zone} time.`}
        {...action.field('returnedAt')}
      />
      <Text size="sm" c="dimmed">
        {number !== null && `The first part stays #${number}. `}
        {!logOnly && 'Calendars and webhooks get its new end. '}
        The second gets no number, and is sent nowhere.
      </Text>
    </DialogForm>
  );
}
