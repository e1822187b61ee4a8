import { Button, CloseButton, Group, Stack, TextInput, Title } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { IconSearch } from '@tabler/icons-react';
import { DateTime } from 'luxon';
import { type ReactNode, useMemo } from 'react';
import { Link, useRoute, useSearchParams } from 'wouter';
import { formatDate } from '../../format/time.ts';
import { usePageTitle } from '../../frame/page.tsx';
import { MapPage } from '../../map/map-page.tsx';
import { Empty, Loaded, ShowMore } from '../../ui/states.tsx';
import { ImportsPage } from '../imports/imports-page.tsx';
import { Credits } from '../venues/credits.tsx';
import { DayPicker, DaySummary, EmptyDay, TrackSummary } from './day.tsx';
import { Diary, SearchResults } from './diary.tsx';
import { ExportMenu } from './export.tsx';
import { TimelineMap } from './map.tsx';
import { type Day, useDay, useSearch, useTrack, type Visit } from './queries.ts';
import { type Stop, stopOfVisit, stopsOf } from './stops.ts';

const NO_FIXES: [] = [];

/** The day, the search and the open visit or stay live in the address, so that a reload or a link keeps them. */
function useView(): {
  day: DateTime<true>;
  typed: string | null;
  selectedId: string | null;
  change: (changes: Record<string, string | null>) => void;
} {
  const [params, setParams] = useSearchParams();
  const linked = DateTime.fromISO(params.get('day') ?? '');
  return {
    day: (linked.isValid ? linked : DateTime.now()).startOf('day'),
    typed: params.get('search'),
    selectedId: params.get('visit'),
    change(changes) {
      const next = new URLSearchParams(params);
      for (const [name, value] of Object.entries({ visit: null, ...changes })) {
        if (value === null) next.delete(name);
        else next.set(name, value);
      }
      setParams(next, { replace: true });
    },
  };
}

function SearchField({ typed, onChange }: { typed: string; onChange: (text: string | null) => void }): ReactNode {
  return (
    <TextInput
      aria-label="Search all visits"
      placeholder="The name of a place or venue"
      autoFocus
      maxLength={200}
      defaultValue={typed}
      leftSection={<IconSearch size={18} aria-hidden />}
      rightSection={<CloseButton aria-label="End the search" onClick={() => onChange(null)} />}
      onChange={({ target }) => onChange(target.value)}
      onKeyDown={({ key }) => key === 'Escape' && onChange(null)}
    />
  );
}

function Timeline(): ReactNode {
  usePageTitle('Timeline');
  const { day, typed, selectedId, change } = useView();
  const [search] = useDebouncedValue(typed ?? '', 250);
  const isDay = typed === null;
  const filter = isDay ? { day: day.toISODate() } : { search };
  const diary = useDay(day, isDay);
  const found = useSearch(search, !isDay);
  const stops = useMemo(
    () => (isDay ? diary.data && stopsOf(diary.data.items) : found.data?.map(stopOfVisit)),
    [isDay, diary.data, found.data],
  );
  const track = useTrack(isDay ? diary.data : undefined);
  const selection = { selectedId, select: (visit: string | null) => change({ visit }) };
  const days = { day, goTo: (other: DateTime) => change({ day: other.toISODate() }) };
  const map = (
    <TimelineMap
      stops={isDay && track.isPending ? undefined : stops}
      track={isDay ? (track.data?.items ?? NO_FIXES) : undefined}
      subject={JSON.stringify(filter)}
      {...selection}
    />
  );
  const dayView = (data: Day, shown: Stop[] = stops ?? []): ReactNode => (
    <>
      <DaySummary day={day} diary={data} stops={shown} />
      {(shown.length > 0 || data.distance > 0) && (
        <Diary diary={data} stops={shown} day={formatDate(day.toMillis())} {...selection} />
      )}
      {shown.length === 0 && <EmptyDay diary={data} {...days} />}
      <TrackSummary day={day} track={track} />
    </>
  );
  const results = (visits: Visit[]): ReactNode => (
    <>
      {visits.length > 0 ? (
        <SearchResults visits={visits} {...selection} />
      ) : (
        <Empty icon={IconSearch} title="No visit matches" />
      )}
      <ShowMore query={found} />
    </>
  );
  return (
    <MapPage map={map}>
      <Stack gap="sm">
        <Group gap={6}>
          <Title order={1} flex={1}>
            Timeline
          </Title>
          <Button
            variant={isDay ? 'default' : 'light'}
            size="xs"
            px={6}
            aria-label="Search"
            aria-pressed={!isDay}
            onClick={() => change({ search: isDay ? '' : null })}
          >
            <IconSearch size={16} aria-hidden />
          </Button>
          <Button component={Link} href="/timeline/import" variant="default" size="xs">
            Import
          </Button>
          <ExportMenu filter={filter} />
        </Group>
        {isDay ? <DayPicker {...days} /> : <SearchField typed={typed} onChange={(text) => change({ search: text })} />}
        {isDay ? <Loaded query={diary}>{dayView}</Loaded> : <Loaded query={found}>{results}</Loaded>}
        <Credits venues={stops ?? []} showsTowns={stops?.some(({ town }) => town)} />
      </Stack>
    </MapPage>
  );
}

export default function TimelinePage(): ReactNode {
  const [isImport] = useRoute('/timeline/import');
  return isImport ? <ImportsPage /> : <Timeline />;
}
