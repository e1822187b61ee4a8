import { Anchor, Text } from '@mantine/core';
import { localDate } from '@sojourn/core/time';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { formatClock, formatTime } from '../../format/time.ts';
import { type NearMiss, NearMissActions, offersNewGround, REASONS } from '../near-misses/card.tsx';
import { TakeoverNote } from '../places/takeover-note.tsx';
import classes from './timeline.module.css';

/** `timeZone` is that of the whole list, where it has one. */
export function NearMissEntry({ nearMiss, timeZone }: { nearMiss: NearMiss; timeZone?: string }): ReactNode {
  const { place, reason, from, sentence } = nearMiss;
  const { icon: Icon } = REASONS[reason];
  const time = (timeZone === place.timeZone ? formatClock : formatTime)(from, place.timeZone);
  const question = new URLSearchParams({ place: place.id, day: localDate(from, place.timeZone) });
  return (
    <li className={classes.miss}>
      <Text size="sm" fw={600}>
        <Icon size={16} aria-hidden /> Near miss at {place.name} · {time}
      </Text>
      <Text size="sm" c="dimmed">
        {sentence}{' '}
        <Anchor component={Link} href={`/near-misses/why-not?${question}`} underline="always" inherit>
          See why
        </Anchor>
      </Text>
      {offersNewGround(nearMiss) && <TakeoverNote />}
      <NearMissActions nearMiss={nearMiss} />
    </li>
  );
}
