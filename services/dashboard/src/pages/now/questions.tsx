import { Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client.ts';
import { formatRecent } from '../../format/recent.ts';
import { formatRelative } from '../../format/time.ts';
import { Answers } from '../venues/answers.tsx';
import type { Confirmed } from '../venues/confirm-stay.tsx';
import classes from './now.module.css';

type Asking = { onConfirmed: (visit: Confirmed) => void };

function Question({ visit, onConfirmed }: Asking & { visit: Schemas['Visit'] }): ReactNode {
  const { place, arrivedAt, askUntil } = visit;
  return (
    <Stack component="section" gap="xs" className={classes.notice} aria-label={`Question about ${place.name}`}>
      <div>
        <Text fw={600}>
          {place.kind === 'venue' ? 'At' : 'Check in at'} {place.name}?
        </Text>
        <Text size="sm">
          {formatRecent(arrivedAt, place.timeZone)}
          {askUntil && ` · expires ${formatRelative(askUntil)}`}
        </Text>
      </div>
      <Answers visit={visit} onConfirmed={onConfirmed} />
    </Stack>
  );
}

export default function Questions({ visits, onConfirmed }: Asking & { visits: Schemas['Visit'][] }): ReactNode {
  return visits.map((visit) => <Question key={visit.id} visit={visit} onConfirmed={onConfirmed} />);
}
