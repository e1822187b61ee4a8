import { Button, Group, Stack, Text, Title } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { IconPlus, IconSearch } from '@tabler/icons-react';
import { DateTime } from 'luxon';
import { type ReactNode, useMemo } from 'react';
import { Link, useRoute, useSearchParams } from 'wouter';
import { formatDate } from '../../format/time.ts';
import { usePageTitle } from '../../frame/page.tsx';
import { MapPage } from '../../map/map-page.tsx';
import { DialogButton } from '../../ui/dialog.tsx';
import { Empty, Loaded, ShowMore } from '../../ui/states.tsx';
import { ImportsPage } from '../imports/imports-page.tsx';
import { Credits } from '../venues/credits.tsx';
import { AddVisit } from './add-visit.tsx';
import { DayPicker, DaySummary, EmptyDay, TrackSummary } from './day.tsx';
import { Diary, SearchResults } from './diary.tsx';
import { ExportMenu } from './export.tsx';
import { Filters } from './filters.tsx';
import { dayOf } from './link.ts';
import { TimelineMap } from './map.tsx';
import { type Day, useDay, useNearMisses, useTrack } from './queries.ts';
import { FILTERS, type Filter, useSearch } from './search.ts';
import { type Stop, stopsOf } from './stops.ts';

const NONE: [] = [];
const NO_FILTERS = Object.fromEntries(FILTERS.map((name) => [name, null]));

/** The day, the filters and the open visit or stay live in the address, so that a reload or a link keeps them. */
function useView(): {
  day: DateTime<true>;
  /** Undefined while a day is shown. */
  asked: Filter | undefined;
  selectedId: string | null;
  change: (changes: Record<string, string | null>) => void;
} {
  const [params, setParams] = useSearchParams();
  const linked = DateTime.fromISO(params.get('day') ?? '');
  const given = FILTERS.flatMap((name) => (params.get(name) ? [[name, params.get(name)]] : []));
  return {
    day: (linked.isValid ? linked : DateTime.now()).startOf('day'),
    asked: FILTERS.some((name) => params.has(name)) ? Object.fromEntries(given) : undefined,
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

function Timeline(): ReactNode {
  usePageTitle('Timeline');
  const { day, asked, selectedId, change } = useView();
  const [search] = useDebouncedValue(asked?.search, 250);
  const isDay = asked === undefined;
  const filter = isDay ? { day: day.toISODate() } : { ...asked, search };
  const diary = useDay(day, isDay);
  const { found, query } = useSearch({ ...asked, search }, !isDay);
  const nearMisses = useNearMisses(isDay ? diary.data : undefined);
  const misses = nearMisses.data ?? NONE;
  const stops = useMemo(
    () => (isDay ? diary.data && stopsOf(diary.data.items) : found && stopsOf(found)),
    [isDay, diary.data, found],
  );
  const track = useTrack(isDay ? diary.data : undefined);
  const selection = { selectedId, select: (visit: string | null) => change({ visit }) };
  const days = { day, goTo: (other: DateTime) => change({ day: other.toISODate() }) };
  const map = (
    <TimelineMap
      stops={isDay && track.isPending ? undefined : stops}
      track={isDay ? (track.data?.items ?? NONE) : undefined}
      subject={JSON.stringify(filter)}
      {...selection}
    />
  );
  const dayView = (data: Day, shown: Stop[] = stops ?? []): ReactNode => (
    <>
      <DaySummary day={day} diary={data} stops={shown} />
      {(shown.length > 0 || data.distance > 0 || misses.length > 0) && (
        <Diary diary={data} stops={shown} nearMisses={misses} day={formatDate(day.toMillis())} {...selection} />
      )}
      {shown.length === 0 && <EmptyDay diary={data} {...days} />}
      {nearMisses.error && (
        <Text size="sm" role="alert">
          The near misses did not load. {nearMisses.error.message}
        </Text>
      )}
      <DialogButton
        label="Add a visit"
        title="Add a past visit"
        size="xs"
        leftSection={<IconPlus size={16} aria-hidden />}
        style={{ alignSelf: 'flex-start' }}
      >
        {(close) => (
          <AddVisit
            day={day.toISODate()}
            close={close}
            onAdded={(visit) => change({ day: dayOf(visit), visit: visit.id })}
          />
        )}
      </DialogButton>
      <TrackSummary day={day} track={track} />
    </>
  );
  const results = (): ReactNode => (
    <>
      {found?.length ? (
        <SearchResults found={found} {...selection} />
      ) : (
        <Empty icon={IconSearch} title="No visit matches" />
      )}
      <ShowMore query={query} />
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
            onClick={() => change(isDay ? { search: '' } : NO_FILTERS)}
          >
            <IconSearch size={16} aria-hidden />
          </Button>
          <Button component={Link} href="/timeline/import" variant="default" size="xs">
            Import
          </Button>
          <ExportMenu
            filter={filter}
            chooseDates={() => change({ from: day.startOf('month').toISODate(), to: day.endOf('month').toISODate() })}
          />
        </Group>
        {isDay ? (
          <DayPicker {...days} />
        ) : (
          <Filters
            filter={asked}
            found={found}
            change={(changes) => change({ search: asked.search ?? '', ...changes })}
            end={() => change(NO_FILTERS)}
          />
        )}
        {isDay ? <Loaded query={diary}>{dayView}</Loaded> : <Loaded query={query}>{results}</Loaded>}
        <Credits venues={stops ?? []} showsTowns={stops?.some(({ town }) => town)} />
      </Stack>
    </MapPage>
  );
}

export default function TimelinePage(): ReactNode {
  const [isImport] = useRoute('/timeline/import');
  return isImport ? <ImportsPage /> : <Timeline />;
}
