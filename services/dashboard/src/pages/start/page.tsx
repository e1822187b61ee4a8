import { Group } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { Page } from '../../frame/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { KindTiles } from '../destinations/add.tsx';
import { DestinationRows } from '../destinations/list.tsx';
import { destinationsQuery } from '../destinations/queries.ts';
import { devicesQuery, sourcesQuery } from '../devices/queries.ts';
import { ImportHistory } from '../imports/import-history.tsx';
import { JournalQuestion } from '../journal/question.tsx';
import { placesQuery } from '../places/queries.ts';
import { FirstPlace } from './first-place.tsx';
import { phoneStep } from './phone-step.tsx';
import { destinationObstacle, sortOut } from './readiness.ts';
import { Onward, type StepPlan, Steps } from './steps.tsx';
import { LATEST_KEY, Trial } from './trial.tsx';

interface SetUp {
  places: Schemas['Place'][];
  devices: Schemas['Device'][];
  sources: Schemas['PolledSource'][];
  destinations: Schemas['Destination'][];
  visits: Schemas['Visit'][];
}

function planSteps({ places, devices, sources, destinations, visits }: SetUp, next: () => void): StepPlan[] {
  const visitable = places.filter(({ mode }) => mode !== 'private');
  const receivers = sortOut(destinations, (each) => destinationObstacle(each, places));
  return [
    {
      title: 'Add a place',
      purpose: 'Somewhere you go often: a café, the office, the gym.',
      made: visitable,
      content: <FirstPlace places={places} onDone={next} />,
    },
    phoneStep(devices, sources, next),
    {
      title: 'Choose a destination',
      purpose: 'Where check-ins appear. With none, they stay in your timeline.',
      ...receivers,
      content: (
        <>
          {destinations.length > 0 && <DestinationRows destinations={destinations} />}
          <Group>
            <Onward isDone={receivers.made.length > 0} next={next} />
          </Group>
          <KindTiles onAdded={({ status, seenByOthers }) => status === 'ready' && !seenByOthers && next()} />
        </>
      ),
    },
    {
      title: 'See a check-in',
      purpose: 'Send an invented walk through Sojourn. Nothing goes where others can see it.',
      made: visits.map(({ place }) => ({ name: `Checked in at ${place.name}` })),
      content: <Trial places={visitable} />,
    },
  ];
}

export default function StartPage(): ReactNode {
  const queries = {
    places: useQuery(placesQuery),
    devices: useQuery(devicesQuery),
    sources: useQuery(sourcesQuery),
    destinations: useQuery(destinationsQuery),
    visits: useQuery({
      queryKey: LATEST_KEY,
      queryFn: () => body(api.GET('/api/v1/visits', { params: { query: { limit: 20 } } })),
      select: ({ items }) => ({
        items: items.filter(({ status, origin }) => status === 'checked-in' && origin !== 'imported').slice(0, 1),
      }),
    }),
  };
  const { places, devices, sources, destinations, visits } = queries;
  const data = places.data &&
    devices.data &&
    sources.data &&
    destinations.data &&
    visits.data && {
      places: places.data,
      devices: devices.data.items,
      sources: sources.data.items,
      destinations: destinations.data.items,
      visits: visits.data.items,
    };
  const all = Object.values(queries);
  const error = all.find((query) => query.error)?.error ?? null;
  return (
    <Page title="Getting started" description="About three minutes, and from then on you are checked in as you arrive.">
      <Loaded query={{ data, error, refetch: () => all.map((query) => query.refetch()) }}>
        {(setUp) => <Steps plan={(next) => planSteps(setUp, next)} />}
      </Loaded>
      <JournalQuestion />
      <ImportHistory />
    </Page>
  );
}
