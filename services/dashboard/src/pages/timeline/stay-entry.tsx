import { Button, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import { api, body } from '../../api/client.ts';
import { focusPage } from '../../frame/page.tsx';
import { useAction } from '../../ui/action.ts';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { useStayAudience } from '../venues/audience.ts';
import { type Confirmed, ConfirmStay, GuessButton } from '../venues/confirm-stay.tsx';
import { JOURNAL_KEYS } from '../venues/queries.ts';
import { categoryOf, likelihoodOf, type Stay, titleOf } from '../venues/words.ts';
import { Entry, Line, type Listing } from './entry.tsx';
import { timelineLink } from './link.ts';
import { spanOf } from './visit-words.ts';

interface StayProps {
  stay: Stay;
  onConfirmed: (visit: Confirmed) => void;
}

function DeleteStay({ stay: { id }, close }: { stay: Stay; close: () => void }): ReactNode {
  const action = useAction<Fields>(() => body(api.DELETE('/api/v1/stays/{id}', { params: { path: { id } } })), {
    refreshes: JOURNAL_KEYS,
    says: 'It is gone from your timeline.',
    onDone: focusPage,
  });
  return (
    <DialogForm action={action} submit="Delete stay" danger close={close}>
      <Text size="sm">
        It leaves your timeline for good. To remove its positions too, erase that time under Account.
      </Text>
    </DialogForm>
  );
}

function StayDetails({ linksToDay, ...props }: StayProps & { linksToDay: boolean }): ReactNode {
  const { stay } = props;
  const [guess] = stay.venues;
  const seed = { lat: stay.lat, lon: stay.lon, name: guess?.name };
  return (
    <Stack gap="sm">
      <ConfirmStay {...props} />
      <Group gap="xs">
        <Button variant="default" size="xs" onClick={() => navigate('/places/new', { state: seed })}>
          Make it a place
        </Button>
        <DialogButton size="xs" label="Delete" title="Delete this stay?">
          {(close) => <DeleteStay stay={stay} close={close} />}
        </DialogButton>
        {linksToDay && (
          <Button component={Link} href={timelineLink({ ...stay, place: stay })} variant="default" size="xs">
            Show that day
          </Button>
        )}
      </Group>
    </Stack>
  );
}

export function StayEntry({ stay, onConfirmed, ...listing }: StayProps & Listing): ReactNode {
  const audience = useStayAudience(stay);
  const [guess] = stay.venues;
  const span = spanOf({ ...stay, isTracked: true }, listing);
  const about = guess && [categoryOf(guess), stay.town].filter(Boolean).join(' · ');
  const title = guess ? (
    <>
      <Text span inherit fw={400} c="dimmed">
        {likelihoodOf(guess)}
      </Text>{' '}
      {guess.name}
    </>
  ) : (
    titleOf(stay)
  );
  const lines = (
    <>
      <Line>{span}</Line>
      {about && <Line>{about}</Line>}
      {guess && audience && !listing.isOpen && (
        <Text span display="block" size="xs" c="dimmed" mt={2}>
          Confirming sends it to {audience}
        </Text>
      )}
    </>
  );
  const button = { variant: 'light', size: 'xs', px: 'xs', m: 'xs', ml: 0 };
  const action = guess ? (
    <GuessButton {...{ stay, guess, onConfirmed }} {...button} aria-label={`Confirm ${guess.name}`}>
      Confirm
    </GuessButton>
  ) : (
    <Button {...button} variant="subtle" onClick={listing.toggle}>
      Name it
    </Button>
  );
  const details = <StayDetails {...{ stay, onConfirmed }} linksToDay={!listing.day} />;
  return <Entry {...listing} {...{ title, lines, action, details }} tone="grey" isGuess />;
}
