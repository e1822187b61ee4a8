import { ActionIcon, Button, Group, Text } from '@mantine/core';
import { IconSparkles, IconX } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { api, body, type Schemas } from '../../../api/client.ts';
import { formatCount, formatDuration } from '../../../format/amounts.ts';
import { formatRelative } from '../../../format/time.ts';
import { useAction } from '../../../ui/action.ts';
import { notifyFailure } from '../../../ui/notify.ts';
import { Credits } from '../../venues/credits.tsx';
import type { Seed } from '../editor/draft.ts';
import classes from '../places.module.css';
import { suggestionsQuery } from '../queries.ts';

const FIRST_SHOWN = 2;

interface SuggestionsProps {
  suggestions: Schemas['Suggestion'][];
  add: (seed: Seed) => void;
}

export function Suggestions({ suggestions, add }: SuggestionsProps): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const dismiss = useAction(
    ({ lat, lon }: Seed) => body(api.POST('/api/v1/suggestions/dismiss', { body: { lat, lon } })),
    { refreshes: [suggestionsQuery.queryKey] },
  );
  if (suggestions.length === 0) return null;
  const shown = showsAll ? suggestions : suggestions.slice(0, FIRST_SHOWN);
  return (
    <section className={classes.suggestions} aria-label="Suggestions">
      <Group gap={6} fz="sm" fw={600}>
        <IconSparkles size={16} aria-hidden />
        You often stay here
      </Group>
      {shown.map(({ lat, lon, radius, stays, totalSeconds, lastAt, name }) => (
        <Group key={`${lat} ${lon}`} gap={4} wrap="nowrap" mt={6}>
          <Text size="sm" flex={1} miw={0}>
            {name && (
              <Text span display="block" inherit fw={550}>
                Perhaps {name}
              </Text>
            )}
            {formatCount(stays, 'stay')}, {formatDuration(totalSeconds)} in all
            <Text span display="block" size="xs" c="dimmed">
              Last there {formatRelative(lastAt)}
            </Text>
          </Text>
          <Button size="xs" variant="default" onClick={() => add({ lat, lon, radius, name: name ?? undefined })}>
            Make it a place
          </Button>
          <ActionIcon
            variant="subtle"
            color="gray"
            aria-label="Dismiss this suggestion"
            onClick={() => dismiss.mutate({ lat, lon }, { onError: notifyFailure })}
          >
            <IconX size={16} aria-hidden />
          </ActionIcon>
        </Group>
      ))}
      {shown.length < suggestions.length && (
        <Button variant="subtle" size="compact-sm" mt={6} onClick={() => setShowsAll(true)}>
          Show all {suggestions.length}
        </Button>
      )}
      <Credits venues={shown} />
    </section>
  );
}
