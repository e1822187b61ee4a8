import { Button, Text } from '@mantine/core';
import { localDate } from '@sojourn/core/time';
import { IconClock, IconLock } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Schemas } from '../../../api/client.ts';
import { Figure, Figures } from '../../../charts/figures.tsx';
import { WeekHours } from '../../../charts/week-hours.tsx';
import { formatCount } from '../../../format/amounts.ts';
import { formatEstimated, formatHours } from '../../../format/hours.ts';
import { formatDate, formatTime } from '../../../format/time.ts';
import { Section } from '../../../map/map-page.tsx';
import { Empty } from '../../../ui/states.tsx';
import { addressOf, visitsLink } from '../../statistics/address.ts';

function NoVisits({ isPrivate }: { isPrivate: boolean }): ReactNode {
  return isPrivate ? (
    <Empty icon={IconLock} title="No visits">
      A private place records none.
    </Empty>
  ) : (
    <Empty icon={IconClock} title="No visits to add up yet">
      Once you have been here, this page shows for how long and when.
    </Empty>
  );
}

export function Summary({ report, isPrivate }: { report: Schemas['PlaceReport']; isPrivate: boolean }): ReactNode {
  const { id: placeId, visits, seconds, firstAt, lastAt, usual, timeZone } = report;
  if (visits === 0) return <NoVisits isPrivate={isPrivate} />;
  const href = visitsLink({}, { placeId });
  const arrival = (label: string, time: string | null): ReactNode =>
    time && (
      <Figure
        label={label}
        value={formatDate(time, timeZone)}
        note={formatTime(time, timeZone)}
        href={`/timeline?day=${localDate(time, timeZone)}`}
      />
    );
  const timesheet = (
    <Button
      component={Link}
      href={addressOf('/statistics/timesheet', { placeId })}
      variant="subtle"
      size="compact-sm"
      mr={-8}
    >
      Timesheet
    </Button>
  );
  return (
    <>
      <Figures>
        <Figure
          label={`Total of ${formatCount(visits, 'visit')}`}
          href={href}
          value={formatHours(seconds)}
          note={formatEstimated(report)}
        />
        <Figure
          label="Usual visit"
          {...(usual
            ? { href, value: formatHours(usual.seconds), note: 'the median' }
            : { value: '–', note: 'not known yet' })}
        />
        {arrival('First visit', firstAt)}
        {arrival('Last visit', lastAt)}
      </Figures>
      {usual && (
        <Section title="Usual hours" action={timesheet}>
          <WeekHours hours={usual.hours} />
          <Text size="xs" c="dimmed">
            In local time, from {formatCount(usual.visits, 'visit')}.
          </Text>
        </Section>
      )}
    </>
  );
}
