import { Text } from '@mantine/core';
import type { ReactNode } from 'react';

const TOWNS_CREDIT = 'Towns: GeoNames, CC BY 4.0';

interface CreditsProps {
  venues: ({ credit?: string | null } | undefined)[];
  showsTowns?: boolean;
}

/** Names the sources of the venues and towns on show, as their licences require. */
export function Credits({ venues, showsTowns }: CreditsProps): ReactNode {
  const sources = [...new Set(venues.flatMap((venue) => venue?.credit ?? []))];
  const credits = [sources.length > 0 && `Venues: ${sources.join(', ')}`, showsTowns && TOWNS_CREDIT].filter(Boolean);
  if (credits.length === 0) return null;
  return (
    <Text size="xs" c="dimmed">
      {credits.join(' · ')}
    </Text>
  );
}
