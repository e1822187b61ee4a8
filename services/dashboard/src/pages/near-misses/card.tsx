import { Button, Group, Text } from '@mantine/core';
import {
  type Icon,
  IconCheck,
  IconClockOff,
  IconHourglassLow,
  IconPlayerPause,
  IconRadar2,
  IconRepeat,
  IconRulerMeasure,
} from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { api, body, type Schemas } from '../../api/client.ts';
import { PLACES_KEY, VISITS_KEY } from '../../api/keys.ts';
import { formatDistance, formatDuration } from '../../format/amounts.ts';
import { formatRecent } from '../../format/recent.ts';
import { ToneIcon } from '../../map/tone-icon.tsx';
import { ActionButton } from '../../ui/action-button.tsx';
import { placesQuery } from '../places/queries.ts';
import { TakeoverNote } from '../places/takeover-note.tsx';
import classes from './near-misses.module.css';

export type NearMiss = Schemas['NearMiss'];

export const REASONS: Record<NearMiss['reason'], { label: string; icon: Icon }> = {
  outside: { label: 'Just outside', icon: IconRulerMeasure },
  'too-short': { label: 'Too short', icon: IconHourglassLow },
  'too-coarse': { label: 'Too imprecise', icon: IconRadar2 },
  cooldown: { label: 'Too soon', icon: IconRepeat },
  hours: { label: 'Out of hours', icon: IconClockOff },
  paused: { label: 'While paused', icon: IconPlayerPause },
};

/** Names every part of the change, such as "Widen to 125 m and add those hours". */
export function remedyOf({ change }: NearMiss): string {
  const { radius, polygon, dwell, cooldown, hours } = change ?? {};
  const parts = [
    radius !== undefined && `widen to ${formatDistance(radius)}`,
    polygon && 'stretch the outline',
    dwell !== undefined && `set dwell to ${formatDuration(dwell)}`,
    hours && 'add those hours',
    cooldown !== undefined && `set cooldown to ${formatDuration(cooldown)}`,
  ];
  const text = parts.filter(Boolean).join(' and ');
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function offersNewGround({ change, applied }: NearMiss): boolean {
  return !applied && Boolean(change?.radius ?? change?.polygon);
}

/** Only its group's owners can change a shared place. */
function useIsShared({ place }: NearMiss): boolean {
  return Boolean(useQuery({ ...placesQuery, refetchOnMount: false }).data?.find(({ id }) => id === place.id)?.group);
}

export function NearMissActions({ nearMiss }: { nearMiss: NearMiss }): ReactNode {
  const { id, place, change, applied } = nearMiss;
  const params = { path: { id } };
  const isShared = useIsShared(nearMiss);
  return (
    <Group gap={2} className={classes.actions}>
      {applied && (
        <Text size="sm" fw={600} c="var(--mantine-color-anchor)">
          Fixed
        </Text>
      )}
      {change && !applied && !isShared && (
        <ActionButton
          size="xs"
          variant="filled"
          className={classes.remedy}
          run={() => body(api.POST('/api/v1/near-misses/{id}/apply', { params }))}
          refreshes={[PLACES_KEY, VISITS_KEY]}
          says={`Changed ${place.name} to catch such a stay.`}
        >
          {remedyOf(nearMiss)}
        </ActionButton>
      )}
      <Button component={Link} href={`/places/${place.id}`} size="xs" px="xs" variant="subtle" ml="auto">
        Edit place
      </Button>
      <ActionButton
        size="xs"
        px="xs"
        variant="subtle"
        run={() => body(api.DELETE('/api/v1/near-misses/{id}', { params }))}
        refreshes={[PLACES_KEY]}
      >
        Dismiss
      </ActionButton>
    </Group>
  );
}

interface CardProps {
  nearMiss: NearMiss;
  isShown: boolean;
  show: () => void;
}

export function NearMissCard({ nearMiss, isShown, show }: CardProps): ReactNode {
  const { place, reason, reasons, from, sentence, applied } = nearMiss;
  const { icon } = REASONS[reason];
  const isShared = useIsShared(nearMiss);
  const label = reasons.map((each) => REASONS[each].label).join(' · ');
  return (
    <li className={classes.card} data-shown={isShown || undefined}>
      <button type="button" className={classes.heading} aria-pressed={isShown} onClick={show}>
        <ToneIcon icon={applied ? IconCheck : icon} tone={applied ? 'sea' : 'amber'} />
        <span>
          <Text span display="block" fw={600} lh={1.35} truncate>
            {place.name}
          </Text>
          <Text span display="block" fz="0.82rem" lh={1.35} c="dimmed">
            {label} · {formatRecent(from, place.timeZone)}
          </Text>
        </span>
      </button>
      <Text size="sm">{sentence}</Text>
      {!isShared && offersNewGround(nearMiss) && <TakeoverNote />}
      <NearMissActions nearMiss={nearMiss} />
    </li>
  );
}
