import { Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { DialogButton } from '../../ui/dialog.tsx';
import { audienceWords, useStayAudience } from '../venues/audience.ts';
import { type Confirmed, ConfirmStay, GuessButton } from '../venues/confirm-stay.tsx';
import type { Stay } from '../venues/words.ts';

/** The ways to check in at the stay under way. */
export default function StayChoices({
  stay,
  onConfirmed,
}: {
  stay: Stay;
  onConfirmed: (visit: Confirmed) => void;
}): ReactNode {
  const audience = useStayAudience(stay);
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
    </Stack>
  );
}
