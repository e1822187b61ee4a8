import { Group, Stack, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { DialogButton } from '../../ui/dialog.tsx';
import { audienceWords, useVenueAudience } from '../venues/audience.ts';
import { type Confirmed, ConfirmStay, GuessButton } from '../venues/confirm-stay.tsx';
import { Credits } from '../venues/credits.tsx';
import { OtherStays } from '../venues/other-stays.tsx';
import type { Stay } from '../venues/words.ts';

function Choices({ stay, onConfirmed }: { stay: Stay; onConfirmed: (visit: Confirmed) => void }): ReactNode {
  const audience = useVenueAudience();
  const [guess] = stay.venues;
  return (
    <Stack gap="xs">
      <Group grow gap="xs">
        <DialogButton
          label={guess ? 'More choices' : 'Name it and check in'}
          variant={guess ? 'default' : 'filled'}
          title="Where are you?"
        >
          {() => <ConfirmStay {...{ stay, onConfirmed }} />}
        </DialogButton>
        {guess && (
          <GuessButton {...{ stay, guess, onConfirmed }} aria-label={`Check in at ${guess.name}`}>
            Check in
          </GuessButton>
        )}
      </Group>
      {guess && <Text size="sm">{audienceWords(audience)}</Text>}
      <Credits venues={[guess]} showsTowns={stay.town !== null} />
    </Stack>
  );
}

/** The ways to check in at the stay under way, and then the offer to name the other stays there. */
export default function StayActions({ stay }: { stay: Stay | null }): ReactNode {
  const [confirmed, setConfirmed] = useState<Confirmed>();
  return (
    <>
      {stay && <Choices key={stay.id} stay={stay} onConfirmed={setConfirmed} />}
      {confirmed && <OtherStays visit={confirmed} close={() => setConfirmed(undefined)} />}
    </>
  );
}
