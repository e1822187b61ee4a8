import { Modal, Text, TextInput } from '@mantine/core';
import { metresOutside, type Shape } from '@sojourn/core/geo';
import { useQuery } from '@tanstack/react-query';
import { DateTime } from 'luxon';
import { type ReactNode, useState } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { NOW_KEY } from '../../api/keys.ts';
import { useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { receivesPlace } from '../places/audience.tsx';
import { announces, type Place } from '../places/modes.ts';
import { PlaceSelect } from '../places/place-select.tsx';
import { checkinDestinationsQuery, placesQuery } from '../places/queries.ts';
import { questionsQuery } from './queries.ts';

interface CheckInProps {
  now: Schemas['Now'];
  close: () => void;
}

function nearestFirst(places: Place[], { devices }: Schemas['Now']): Place[] {
  const here = devices.find(({ followed }) => followed)?.position;
  return places
    .filter(({ mode }) => mode !== 'private')
    .map((place) => ({ place, metres: here ? metresOutside(place as Shape, here) : 0 }))
    .sort((a, b) => a.metres - b.metres)
    .map(({ place }) => place);
}

function CheckInForm({ now, close }: CheckInProps): ReactNode {
  const all = useQuery(placesQuery).data ?? [];
  const destinations = useQuery(checkinDestinationsQuery).data;
  const [places] = useState(() => nearestFirst(all, now));
  const [placeId, setPlaceId] = useState(now.dwell?.place.id ?? null);
  const place = places.find(({ id }) => id === placeId);
  const action = useAction(
    (fields: Fields) => {
      const typed = fields.optional('arrivedAt');
      const arrivedAt = typed && (DateTime.fromISO(typed, { zone: place?.timeZone }).toISO() ?? typed);
      return body(api.POST('/api/v1/checkins', { body: { placeId: placeId ?? '', arrivedAt } }));
    },
    { refreshes: [NOW_KEY], says: `Checked in at ${place?.name}.`, onDone: close },
  );
  const isAsked = useQuery(questionsQuery).data?.some((question) => question.place.id === placeId);
  const unsent =
    now.pause && isAsked
      ? 'If it is the visit that you were asked about before the pause, it still goes to any webhook or calendar that gets this place.'
      : 'It stays in Sojourn.';
  const isSent = place && announces(place) && !now.pause;
  const told = destinations?.filter((each) => isSent && each.enabled && receivesPlace(each, place.id));
  return (
    <DialogForm action={action} submit="Check in" close={close}>
      <PlaceSelect places={places} value={placeId} onChange={setPlaceId} />
      <TextInput
        type="datetime-local"
        label="Arrived"
        description={`Leave it empty for now.${place ? ` In ${place.timeZone} time.` : ''}`}
        {...action.field('arrivedAt')}
      />
      {place && told && (
        <Text size="sm">{told.length > 0 ? `It goes to ${told.map(({ name }) => name).join(', ')}.` : unsent}</Text>
      )}
    </DialogForm>
  );
}

export default function CheckInByHand({ opened, ...props }: CheckInProps & { opened: boolean }): ReactNode {
  return (
    <Modal opened={opened} onClose={props.close} title="Check in by hand" closeOnClickOutside={false}>
      <CheckInForm {...props} />
    </Modal>
  );
}
