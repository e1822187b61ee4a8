import { Button, Stack, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { Schemas } from '../../api/client.ts';
import { DESTINATIONS_KEY } from '../../api/keys.ts';
import { useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { ErrorState, Loading } from '../../ui/states.tsx';
import { type Destination, receivesPlace } from '../places/audience.tsx';
import { placesQuery } from '../places/queries.ts';
import { OptIn } from './opt-in.tsx';
import { changeDestination, destinationsQuery, type Kind, kindsQuery } from './queries.ts';
import { saveVenue, VenueFields } from './venues.tsx';

type Delivery = Schemas['Delivery'];

interface ResendProps {
  delivery: Delivery;
  resend: () => Promise<unknown>;
  close: () => void;
}

interface Facts {
  /** Undefined once deleted, like the place. */
  destination: Destination | undefined;
  place: Schemas['Place'] | undefined;
  kind: Kind;
}

/** Why it would only be skipped again, where switching the place on does not mend that. */
function whyFutile({ destination, place }: Facts, { placeId, placeKind }: Delivery): string | undefined {
  if (!destination) return 'This destination has been deleted.';
  if (!destination.enabled || !destination.sendsCheckins)
    return 'This destination takes no check-ins now. Switch them on there first.';
  if (destination.status !== 'ready') return 'This destination is not connected. Open it, and mend that first.';
  if (place?.mode === 'private' || place?.mode === 'log')
    return `Nothing about ${place.name} is sent while it is private or only recorded.`;
  return place || placeKind === 'venue' || receivesPlace(destination, placeId ?? '')
    ? undefined
    : 'The place has been deleted, so it cannot be switched on.';
}

function promiseOf({ state, event }: Delivery, { carriesTime }: Kind): string {
  if (state === 'unknown' || state === 'dismissed') {
    return 'It may have been posted already. Look there first, or it could appear twice.';
  }
  if (event !== 'arrival') return 'Sojourn tries it now, if the arrival has gone there.';
  return `Sojourn tries it now, however long ago the visit was${carriesTime ? '' : ', unless you are paused'}.`;
}

/** Sending is the user's yes to this venue. It also switches venues on, and matches this one, where that is lacking. */
function ResendVenue({
  delivery,
  resend,
  close,
  destination,
  kind,
}: ResendProps & { destination: Destination; kind: Kind }): ReactNode {
  const { id, name, sendsVenues, seenByOthers } = destination;
  const place = { id: delivery.placeId ?? '' };
  const mustMatch = kind.venues === 'required' && !destination.venues[place.id] && !delivery.venueId;
  const action = useAction(
    async (fields: Fields) => {
      if (mustMatch) await saveVenue({ destination, kind, place }, fields);
      if (!sendsVenues) await changeDestination(id, { sendsVenues: true });
      await resend();
    },
    { refreshes: [DESTINATIONS_KEY], onDone: close },
  );
  const later = seenByOthers ? 'later ones that you say yes to' : 'later ones';
  return (
    <DialogForm action={action} submit={sendsVenues ? 'Send it' : 'Switch on and send'} close={close}>
      <Text size="sm">
        {!sendsVenues && `Venues are not switched on for ${name}. If you go on, ${later} are sent too. `}
        {promiseOf(delivery, kind)}
      </Text>
      <Notice title={`Who will see that you were at ${delivery.placeName}`}>{destination.audience}</Notice>
      {mustMatch && <VenueFields {...{ destination, kind, place }} />}
    </DialogForm>
  );
}

function Choice({ delivery, resend, close, ...current }: ResendProps & { facts: Facts }): ReactNode {
  // Fixed, so that the dialog does not change between switching the place on and sending.
  const [facts] = useState(current.facts);
  const { destination, place, kind } = facts;
  const action = useAction<Fields>(resend, { onDone: close });
  const futile = whyFutile(facts, delivery);
  const promise = promiseOf(delivery, kind);
  if (futile) {
    return (
      <Stack>
        <Text size="sm">It cannot be sent. {futile}</Text>
        <Button variant="default" onClick={close}>
          Cancel
        </Button>
      </Stack>
    );
  }
  if (destination && delivery.placeKind === 'venue')
    return <ResendVenue {...{ delivery, resend, close, destination, kind }} />;
  if (destination && place) {
    const isOff = !receivesPlace(destination, place.id);
    if (isOff || (kind.venues === 'required' && !destination.venues[place.id])) {
      const lack = isOff ? `is not switched on for ${destination.name}` : 'has no confirmed venue';
      const note = `${place.name} ${lack}. If you go on, later check-ins there are sent too. ${promise}`;
      const next = { submit: isOff ? 'Switch on and send' : 'Save and send', note, run: resend };
      return <OptIn {...{ destination, kind, place, close, next }} />;
    }
  }
  return (
    <DialogForm action={action} submit="Send it" danger close={close}>
      <Text size="sm">{promise}</Text>
    </DialogForm>
  );
}

/** Asks before a resend. Where the place is not switched on for the destination, it offers that too. */
export function Resend(props: ResendProps): ReactNode {
  const { destination, placeId } = props.delivery;
  const [destinations, places, kinds] = [useQuery(destinationsQuery), useQuery(placesQuery), useQuery(kindsQuery)];
  const kind = kinds.data?.items.find((each) => each.kind === destination.kind);
  const failed = [destinations, places, kinds].find(({ error }) => error);
  if (failed?.error) return <ErrorState error={failed.error} retry={() => failed.refetch()} />;
  if (!kind || !destinations.isFetchedAfterMount || !places.isFetchedAfterMount) return <Loading />;
  const facts = {
    destination: destinations.data?.items.find(({ id }) => id === destination.id),
    place: places.data?.find(({ id }) => id === placeId),
    kind,
  };
  return <Choice {...props} facts={facts} />;
}
