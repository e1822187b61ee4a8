import { Button, Card, Group, SimpleGrid } from '@mantine/core';
import { IconChartBar, IconTable } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Schemas } from '../../api/client.ts';
import { focusPage, Page } from '../../frame/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Credits } from '../venues/credits.tsx';
import { addressOf, useChoices } from './address.ts';
import { Days } from './days.tsx';
import { NewPlaces, VisitedMap } from './places.tsx';
import { usePlacesReport } from './queries.ts';
import { type Range, rangeParams, readRange } from './range.ts';
import { RangePicker } from './range-picker.tsx';
import { TimeSpent } from './time-spent.tsx';
import { Totals } from './totals.tsx';
import { Towns } from './towns.tsx';

function Nothing({ range }: { range: Range }): ReactNode {
  const isAllTime = !range.from && !range.to;
  const actions = (
    <Group justify="center" gap="xs">
      {!isAllTime && (
        <Button component={Link} href={addressOf('/statistics', rangeParams({}))} variant="default">
          Show all time
        </Button>
      )}
      <Button component={Link} href="/timeline/import" variant="default">
        Import your history
      </Button>
    </Group>
  );
  return (
    <Card>
      <Empty icon={IconChartBar} title={`No visits or stays ${isAllTime ? 'yet' : 'in this range'}`} action={actions}>
        This page adds up where your time went. It fills in as a paired phone reports, or from an import.
      </Empty>
    </Card>
  );
}

function Panels({ range, visited }: { range: Range; visited: Schemas['PlacesReport'] }): ReactNode {
  if (visited.items.length === 0 && visited.spots.length === 0) return <Nothing range={range} />;
  return (
    <>
      <Totals {...{ range, visited }} />
      <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="lg">
        <TimeSpent range={range} />
        <VisitedMap visited={visited} />
      </SimpleGrid>
      <Days range={range} />
      <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="lg">
        <Towns range={range} />
        <NewPlaces visited={visited} />
      </SimpleGrid>
      <Credits venues={visited.items} showsTowns />
    </>
  );
}

export function Overview(): ReactNode {
  const { params, change } = useChoices();
  const range = readRange(params, 'year');
  const visited = usePlacesReport(range);
  // A timesheet starts on this month, unless a range has been chosen.
  const chosen = params.has('from') || params.has('to') ? range : {};
  const timesheet = (
    <Button
      component={Link}
      href={addressOf('/statistics/timesheet', chosen)}
      onClick={focusPage}
      variant="default"
      leftSection={<IconTable size={18} aria-hidden />}
    >
      Timesheet
    </Button>
  );
  return (
    <Page title="Statistics" width="wide" actions={timesheet}>
      <RangePicker range={range} onChange={(other) => change(rangeParams(other))} />
      <Loaded query={visited}>{(data) => <Panels key={JSON.stringify(range)} range={range} visited={data} />}</Loaded>
    </Page>
  );
}
