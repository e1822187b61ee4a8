import { Badge, Group, Loader, Stack, Text } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../../api/client.ts';
import { useMe } from '../../../api/session.ts';
import { formatCount, formatStay } from '../../../format/amounts.ts';
import { formatDateTime } from '../../../format/time.ts';
import classes from '../places.module.css';
import { type Editing, rulesOf } from './draft.ts';

/** A back-test reads up to a month of fixes, so it waits for a pause in the dragging. */
const DEBOUNCE_MS = 400;
/** How far back the API goes, where that much is kept. */
const MAX_DAYS = 30;

type Found = Schemas['FoundVisit'];

function Changes({ visits, gained, placeId }: { visits: Found[]; gained: boolean; placeId: string }): ReactNode {
  return visits.toReversed().map(({ place, arrivedAt, leftAt }) => (
    <Group component="li" key={`${place.id} ${arrivedAt}`} gap="xs" wrap="nowrap">
      <Badge color={gained ? 'sea' : 'red'} w="4.25rem" flex="none">
        {gained ? 'Gained' : 'Lost'}
      </Badge>
      <Text size="sm" miw={0}>
        {formatDateTime(arrivedAt, place.timeZone)}
        {leftAt && ` · ${formatStay((Date.parse(leftAt) - Date.parse(arrivedAt)) / 1000)}`}
        {place.id !== placeId && ` at ${place.name}`}
      </Text>
    </Group>
  ));
}

function formatTally({ checkins, questions, logged }: Schemas['VisitTally']): string {
  const parts = [
    checkins > 0 && formatCount(checkins, 'check-in'),
    questions > 0 && formatCount(questions, 'question'),
    logged > 0 && formatCount(logged, 'logged visit'),
  ];
  return parts.filter(Boolean).join(', ') || 'no visits';
}

/** What the recent history holds for the place, and what it would hold with the place as it stands in the editor. */
export function BackTest({ draft, saved }: Editing): ReactNode {
  const days = Math.min(useMe().historyDays, MAX_DAYS);
  const span = days === 1 ? 'day' : `${days} days`;
  const wanted = JSON.stringify(rulesOf(draft));
  const [rules] = useDebouncedValue(wanted, DEBOUNCE_MS);
  const { data, error, isFetching } = useQuery({
    queryKey: ['back-test', saved?.id, rules],
    queryFn: ({ signal }) =>
      body(api.POST('/api/v1/back-tests', { body: { placeId: saved?.id, place: JSON.parse(rules) }, signal })),
    enabled: days > 0,
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  if (!data || data.fixes === 0) {
    const waiting = data ? `No fixes from the last ${span} to try it on.` : `Trying it on the last ${span}…`;
    return (
      <Text size="sm" c="dimmed" role="status">
        {days === 0 ? 'You keep no history to try it on.' : (error?.message ?? waiting)}
      </Text>
    );
  }
  const { gained, lost, happened, wouldHave } = data;
  const placeId = saved?.id ?? 'new';
  const summary = (
    <span role="status">
      Last {span}: {saved && `${formatTally(happened)} recorded. `}
      These settings would have made <b>{formatTally(wouldHave)}</b>.{' '}
      {gained.length > 0 && <Badge component="span">{gained.length} gained</Badge>}{' '}
      {lost.length > 0 && (
        <Badge component="span" color="red">
          {lost.length} lost
        </Badge>
      )}
      {(isFetching || rules !== wanted) && <Loader size={12} ml={6} display="inline-block" />}
    </span>
  );
  if (gained.length + lost.length === 0) return <div className={classes.backTest}>{summary}</div>;
  return (
    <details className={classes.backTest}>
      <summary>{summary}</summary>
      <Text size="xs" c="dimmed" mt={4}>
        Check-ins at any place, compared with a rerun of your saved settings.
      </Text>
      <Stack component="ul" gap={6} tabIndex={0} aria-label="Check-ins gained and lost">
        <Changes visits={lost} gained={false} placeId={placeId} />
        <Changes visits={gained} gained placeId={placeId} />
      </Stack>
    </details>
  );
}
