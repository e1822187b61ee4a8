import { Button, Modal, Stack, Text } from '@mantine/core';
import { metresOutside, type Shape } from '@sojourn/core/geo';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body } from '../../api/client.ts';
import { formatDistance } from '../../format/amounts.ts';
import { currentPosition, type Located } from '../../map/search.ts';
import { useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import { type Fields, Problem } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { notify } from '../../ui/notify.ts';
import type { Place } from '../places/modes.ts';
import { placesQuery } from '../places/queries.ts';
import { audienceWords, useAudience } from '../venues/audience.ts';
import { NoteField } from '../venues/note-field.tsx';
import { chosenVenue, optionOf, useChoice, VenuePicker } from '../venues/picker.tsx';
import { JOURNAL_KEYS, readNearby } from '../venues/queries.ts';
import type { Guess } from '../venues/words.ts';

/** A position that is vaguer than this cannot tell one venue from the next street's. */
const COARSE_METRES = 150;
const MIN_MARGIN_METRES = 25;

interface Here {
  position: Located;
  /** The user's places that may hold the position, the nearest first. */
  places: Place[];
  venues: Guess[];
}

function placesAt(all: Place[], position: Located): Place[] {
  return all
    .map((place) => ({ place, metres: metresOutside(place as Shape, position) }))
    .filter(({ place, metres }) => place.mode !== 'private' && metres <= Math.max(MIN_MARGIN_METRES, position.accuracy))
    .sort((a, b) => a.metres - b.metres)
    .map(({ place }) => place);
}

function HereForm({ position, places, venues, close }: Here & { close: () => void }): ReactNode {
  const { lat, lon, accuracy } = position;
  const offered = [...places.map(({ id, name }) => ({ id, name, detail: 'Your place' })), ...venues.map(optionOf)];
  const isCoarse = accuracy > COARSE_METRES;
  const choice = useChoice(offered, !isCoarse);
  const place = places.find(({ id }) => id === choice.chosen);
  const action = useAction(
    (fields: Fields) => {
      const where = place ? { placeId: place.id } : { venue: chosenVenue(fields), lat, lon };
      return body(api.POST('/api/v1/checkins', { body: { ...where, note: fields.optional('note') } }));
    },
    {
      refreshes: JOURNAL_KEYS,
      onDone(visit) {
        notify(`Checked in at ${visit.place.name}.`);
        close();
      },
    },
  );
  return (
    <DialogForm action={action} submit="Check in" close={close}>
      {isCoarse && (
        <Notice tone="warning">
          This browser knows your position only to within {formatDistance(accuracy)}. The right venue may be missing,
          and one that you name may be put that far off.
        </Notice>
      )}
      <VenuePicker around={position} offered={offered} {...choice} />
      <NoteField {...action.field('note')} />
      <Text size="sm">{audienceWords(useAudience({ placeId: place?.id }))}</Text>
    </DialogForm>
  );
}

function Locating({ close }: { close: () => void }): ReactNode {
  const here = useQuery({
    queryKey: ['here'],
    async queryFn({ client }): Promise<Here> {
      const position = await currentPosition();
      const all = await client.fetchQuery(placesQuery);
      const isInside = (place: Place): boolean => metresOutside(place as Shape, position) <= 0;
      // Such a position never leaves the browser.
      if (all.some((place) => place.mode === 'private' && isInside(place)))
        throw new Error('This browser puts you in a private place, which has no check-ins.');
      return { position, places: placesAt(all, position), venues: await readNearby(position) };
    },
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
    gcTime: 0,
  });
  if (here.data) return <HereForm {...here.data} close={close} />;
  if (!here.error)
    return (
      <Text size="sm" role="status">
        Finding where you are. Your browser may ask you first.
      </Text>
    );
  return (
    <Stack>
      <Problem>{here.error.message}</Problem>
      <Button variant="default" onClick={() => here.refetch()}>
        Try again
      </Button>
    </Stack>
  );
}

export default function CheckInHere({ opened, close }: { opened: boolean; close: () => void }): ReactNode {
  return (
    <Modal opened={opened} onClose={close} title="Check in here" closeOnClickOutside={false}>
      <Locating close={close} />
    </Modal>
  );
}
