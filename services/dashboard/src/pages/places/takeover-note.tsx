import { Text } from '@mantine/core';
import type { ReactNode } from 'react';

/** For each form that makes or enlarges places, as stays that would have expired are then kept. */
export function TakeoverNote(): ReactNode {
  return (
    <Text size="sm" c="dimmed">
      Past stays inside become visits, which are kept for good and sent nowhere.
    </Text>
  );
}
