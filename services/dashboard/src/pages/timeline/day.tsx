import { ActionIcon, Anchor, Button, Group, Text, TextInput } from '@mantine/core';
import { IconChevronLeft, IconChevronRight, IconRoute } from '@tabler/icons-react';
import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { DateTime } from 'luxon';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { api, body } from '../../api/client.ts';
import { VISITS_KEY } from '../../api/keys.ts';
import { formatCount } from '../../format/amounts.ts';
import { formatDate } from '../../format/time.ts';
import { Empty } from '../../ui/states.tsx';
import { dayOf } from './link.ts';
import type { Track } from './queries.ts';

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

export function DaySummary({
  day,
  track,
  visits,
}: Pick<DayProps, 'day'> & { track: UseQueryResult<Track>; visits: number }): ReactNode {
  const fixes = track.data && formatCount(track.data.total, 'fix', 'fixes');
  return (
    <Group justify="space-between" gap="0 1rem">
      <Text size="sm" c="dimmed" role="status">
        {[day.setLocale('en-GB').weekdayLong, formatCount(visits, 'visit'), fixes].filter(Boolean).join(' · ')}
        {track.error && ` · The track did not load. ${track.error.message}`}
      </Text>
      {Boolean(track.data?.total) && (
        <Anchor component={Link} href={`/near-misses/why-not?day=${day.toISODate()}`} size="sm">
          Missed one?
        </Anchor>
      )}
    </Group>
  );
}

export function EmptyDay({ day, goTo }: DayProps): ReactNode {
  // By noon in UTC, the day before has ended in every zone.
  const query = { to: `${day.toISODate()}T12:00:00Z`, limit: 10 };
  const { data } = useQuery({
    queryKey: [...VISITS_KEY, 'before', query],
    queryFn: () => body(api.GET('/api/v1/visits', { params: { query } })),
  });
  const last = data?.items.find((visit) => dayOf(visit) < day.toISODate());
  const back = last && (
    <Button variant="default" onClick={() => goTo(DateTime.fromISO(dayOf(last)))}>
      Go back to {formatDate(last.arrivedAt, last.place.timeZone)}
    </Button>
  );
  return (
    <Empty icon={IconRoute} title="No visits on this day" action={back}>
      A visit appears once you have stayed at one of your places.
    </Empty>
  );
}
