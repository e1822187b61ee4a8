import { ActionIcon, Anchor, Button, Group, Text, TextInput } from '@mantine/core';
import { IconChevronLeft, IconChevronRight, IconRoute } from '@tabler/icons-react';
import type { UseQueryResult } from '@tanstack/react-query';
import { DateTime } from 'luxon';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { formatCount, formatDistance } from '../../format/amounts.ts';
import { formatDate } from '../../format/time.ts';
import { Empty } from '../../ui/states.tsx';
import { countryOf } from '../venues/country.ts';
import { listOf } from '../venues/words.ts';
import type { Day, Track } from './queries.ts';
import { type Stop, zoneOf } from './stops.ts';

interface DayProps {
  day: DateTime<true>;
  goTo: (day: DateTime) => void;
}

export function DayPicker({ day, goTo }: DayProps): ReactNode {
  const today = DateTime.now().startOf('day');
  // Kept apart from the chosen day, as a half-typed date is not valid yet.
  const [typed, setTyped] = useState<string>();
  const step = (days: number, label: string, picture: ReactNode): ReactNode => (
    <ActionIcon variant="default" size="input-sm" aria-label={label} onClick={() => goTo(day.plus({ days }))}>
      {picture}
    </ActionIcon>
  );
  return (
    <Group gap={6} wrap="nowrap">
      {step(-1, 'The day before', <IconChevronLeft size={18} aria-hidden />)}
      <TextInput
        type="date"
        aria-label="Day"
        flex={1}
        value={typed ?? day.toISODate()}
        onBlur={() => setTyped(undefined)}
        onChange={({ target: { value } }) => {
          setTyped(value);
          if (/^[12]\d{3}-/.test(value)) goTo(DateTime.fromISO(value));
        }}
      />
      {step(1, 'The day after', <IconChevronRight size={18} aria-hidden />)}
      <Button variant="default" px="sm" flex="none" onClick={() => goTo(today)}>
        Today
      </Button>
    </Group>
  );
}

const MOST_TOWNS = 4;

/** "Espoo and Helsinki, Finland". */
function townsOf(stops: Stop[]): string {
  const distinct = (names: (string | null)[]): string[] => [...new Set(names.flatMap((name) => name ?? []))];
  const towns = distinct(stops.map(({ town }) => town));
  const countries = distinct(stops.map(({ country }) => country)).map(countryOf);
  const named = towns.length > MOST_TOWNS ? formatCount(towns.length, 'town') : listOf(towns);
  return [named, listOf(countries)].filter(Boolean).join(countries.length > 1 ? ' · ' : ', ');
}

export function DaySummary({ day, diary, stops }: Pick<DayProps, 'day'> & { diary: Day; stops: Stop[] }): ReactNode {
  const visits = diary.items.filter(({ kind }) => kind === 'visit').length;
  const stays = stops.length - visits;
  const figures = [
    day.setLocale('en-GB').weekdayLong,
    (visits > 0 || stays === 0) && formatCount(visits, 'visit'),
    stays > 0 && formatCount(stays, 'stay'),
    diary.distance > 0 && formatDistance(diary.distance),
  ];
  const noon = day.set({ hour: 12 });
  const there = noon.setZone(zoneOf(stops));
  const where = [townsOf(stops), there.offset !== noon.offset && `times in ${there.offsetNameShort}`];
  return (
    <div role="status">
      <Text size="sm" fw={600}>
        {figures.filter(Boolean).join(' · ')}
      </Text>
      <Text size="sm" c="dimmed">
        {where.filter(Boolean).join(' · ')}
      </Text>
    </div>
  );
}

export function TrackSummary({ day, track }: Pick<DayProps, 'day'> & { track: UseQueryResult<Track> }): ReactNode {
  if (track.error)
    return (
      <Text size="sm" role="alert">
        The track did not load. {track.error.message}
      </Text>
    );
  return (
    <Text size="xs" c="dimmed">
      {track.data?.total ? `${formatCount(track.data.total, 'fix', 'fixes')} · ` : ''}
      <Anchor component={Link} href={`/near-misses/why-not?day=${day.toISODate()}`} inherit>
        Why was I not checked in?
      </Anchor>
      {' · '}
      <Anchor component={Link} href="/near-misses" inherit>
        All near misses
      </Anchor>
    </Text>
  );
}

/** Leads to the nearest days that have something, or where there are none, to an import. */
export function EmptyDay({ diary: { earlier, later }, goTo }: Pick<DayProps, 'goTo'> & { diary: Day }): ReactNode {
  if (earlier === null && later === null)
    return (
      <Empty
        icon={IconRoute}
        title="No visits or stays yet"
        action={
          <Button component={Link} href="/timeline/import">
            Import your history
          </Button>
        }
      >
        Your days fill in as a paired phone reports. You can also bring your past from Swarm, Google or a track.
      </Empty>
    );
  const link = (words: string, date: string | null): ReactNode =>
    date && (
      <Button variant="default" onClick={() => goTo(DateTime.fromISO(date))}>
        {words} {formatDate(date, 'UTC')}
      </Button>
    );
  const nearest = (
    <Group justify="center" gap="xs">
      {link('Go back to', earlier)}
      {link('Go on to', later)}
    </Group>
  );
  return <Empty icon={IconRoute} title="No visits or stays on this day" action={nearest} />;
}
