import { Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { api, body } from '../../api/client.ts';
import { DESTINATIONS_KEY, PLACES_KEY } from '../../api/keys.ts';
import { useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { Loaded } from '../../ui/states.tsx';
import type { Place } from '../places/modes.ts';
import { ModeField } from '../places/rule-fields.tsx';
import { TakeoverNote } from '../places/takeover-note.tsx';
import { useAudience } from '../venues/audience.ts';
import { chosenVenue, type Option, optionOf, useChoice, VenuePicker } from '../venues/picker.tsx';
import { JOURNAL_KEYS, readNearby } from '../venues/queries.ts';
import type { Visit } from './queries.ts';

interface VisitFormProps {
  visit: Visit;
  close: () => void;
}

function VenueForm({ visit, offered, close }: VisitFormProps & { offered: Option[] }): ReactNode {
  const { id, place, leftAt, automatic, logOnly } = visit;
  const audience = useAudience({ isOver: leftAt !== null, isAsked: true });
  const action = useAction(
    (fields: Fields) =>
      body(api.PATCH('/api/v1/checkins/{id}', { params: { path: { id } }, body: { venue: chosenVenue(fields) } })),
    { refreshes: JOURNAL_KEYS, says: 'The venue is saved.', onDone: close },
  );
  return (
    <DialogForm action={action} submit="Save" close={close}>
      <VenuePicker around={place} offered={offered} {...useChoice(offered)} />
      {!logOnly && audience !== '' && (
        <Text size="sm">
          {automatic
            ? `Saving is your yes, so it may then go to ${audience ?? 'your destinations'}.`
            : 'Calendars and webhooks get the correction. Other posts stay as they are.'}
        </Text>
      )}
    </DialogForm>
  );
}

export function ChangeVenue({ visit, close }: VisitFormProps): ReactNode {
  const { id, name, credit, lat, lon } = visit.place;
  const offered = useQuery({
    queryKey: ['venues', lat, lon],
    queryFn: () => readNearby({ lat, lon }),
    select: (near) => [{ id, name, credit, detail: 'As it is' }, ...near.filter((one) => one.id !== id).map(optionOf)],
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  return <Loaded query={offered}>{(options) => <VenueForm {...{ visit, close }} offered={options} />}</Loaded>;
}

export function MakePlace({ visit: { place }, close }: VisitFormProps): ReactNode {
  const [mode, setMode] = useState<Place['mode']>('auto');
  const action = useAction<Fields>(
    () => body(api.POST('/api/v1/venues/{id}/place', { params: { path: { id: place.id } }, body: { mode } })),
    {
      refreshes: [...JOURNAL_KEYS, PLACES_KEY, DESTINATIONS_KEY],
      says: `${place.name} is one of your places.`,
      onDone: close,
    },
  );
  return (
    <DialogForm action={action} submit="Make it a place" close={close}>
      <ModeField value={mode} onChange={setMode} />
      {mode !== 'private' && <TakeoverNote />}
      <Text size="sm" c="dimmed">
        Its size and rules, and who hears of later check-ins, are under Places.
      </Text>
    </DialogForm>
  );
}
