import { Anchor, Button, Group, Progress, Stack, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { api, body, type Schemas } from '../../api/client.ts';
import { Page } from '../../frame/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { KindTiles } from '../destinations/add.tsx';
import { DestinationRows } from '../destinations/list.tsx';
import { destinationsQuery } from '../destinations/queries.ts';
import { PairButton } from '../devices/pair.tsx';
import { AddressWarning } from '../devices/pairing.tsx';
import { DeviceRows } from '../devices/phones.tsx';
import { appsQuery, devicesQuery, sourcesQuery } from '../devices/queries.ts';
import { ImportHistory } from '../imports/import-history.tsx';
import { JournalQuestion } from '../journal/question.tsx';
import { placesQuery } from '../places/queries.ts';
import { FirstPlace } from './first-place.tsx';
import { destinationObstacle, phoneObstacle, sortOut, sourceObstacle } from './readiness.ts';
import { Step } from './step.tsx';
import { LATEST_KEY, Trial } from './trial.tsx';

interface SetUp {
  places: Schemas['Place'][];
  devices: Schemas['Device'][];
  sources: Schemas['PolledSource'][];
  destinations: Schemas['Destination'][];
  visits: Schemas['Visit'][];
}

const MAX_NAMES = 3;

function firstNames(made: { name: string }[]): string {
  const names = made.slice(0, MAX_NAMES).map(({ name }) => name);
  const others = made.length - names.length;
  return `${names.join(', ')}${others > 0 ? ` and ${others.toLocaleString()} more` : ''}`;
}

interface StepPlan {
  title: string;
  purpose: string;
  /** What the user has made in this step, and that works. */
  made: { name: string }[];
  /** Why something that they have made does not count yet. */
  unfinished?: string;
  content: ReactNode;
}

function Onward({ isDone, next }: { isDone: boolean; next: () => void }): ReactNode {
  return (
    <Button variant={isDone ? 'filled' : 'default'} onClick={next}>
      {isDone ? 'Continue' : 'Skip for now'}
    </Button>
  );
}

function Phone({ devices, isDone, next }: Pick<SetUp, 'devices'> & { isDone: boolean; next: () => void }): ReactNode {
  const address = useQuery(appsQuery).data?.address;
  return (
    <>
      {address && !isDone && <AddressWarning {...address} />}
      {devices.length > 0 && <DeviceRows devices={devices} />}
      <Text size="sm" c="dimmed">
        If Home Assistant, Traccar or an OwnTracks Recorder tracks you already, add that under{' '}
        <Anchor component={Link} href="/devices" inherit>
          Devices
        </Anchor>{' '}
        instead.
      </Text>
      <Group gap="xs">
        <PairButton variant={isDone ? 'default' : 'filled'} />
        <Onward isDone={isDone} next={next} />
      </Group>
    </>
  );
}

function planSteps({ places, devices, sources, destinations, visits }: SetUp, next: () => void): StepPlan[] {
  const visitable = places.filter(({ mode }) => mode !== 'private');
  const senders = sortOut([...devices, ...sources], (each) =>
    'app' in each ? phoneObstacle(each) : sourceObstacle(each),
  );
  const receivers = sortOut(destinations, (each) => destinationObstacle(each, places));
  return [
    {
      title: 'Add a place',
      purpose: 'Somewhere you go often: a café, the office, the gym.',
      made: visitable,
      content: <FirstPlace places={places} onDone={next} />,
    },
    {
      title: 'Pair a phone',
      purpose: 'A free app sends its position here, and nowhere else.',
      ...senders,
      content: <Phone devices={devices} isDone={senders.made.length > 0} next={next} />,
    },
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

function Steps(setUp: SetUp): ReactNode {
  const [open, setOpen] = useState(() => ({
    index: planSteps(setUp, () => {}).findIndex(({ made }) => made.length === 0),
    takesFocus: false,
  }));
  const steps = planSteps(setUp, () => setOpen({ index: open.index + 1, takesFocus: true }));
  const done = steps.filter(({ made }) => made.length > 0).length;
  return (
    <Stack gap="sm">
      <Group gap="sm" mb={4}>
        <Progress flex={1} value={(100 * done) / steps.length} aria-label="Steps done" transitionDuration={400} />
        <Text size="sm" c="dimmed">
          {done === steps.length ? 'You are all set' : `${done} of ${steps.length} done`}
        </Text>
      </Group>
      {steps.map(({ title, purpose, made, unfinished, content }, index) => (
        <Step
          key={title}
          number={index + 1}
          title={title}
          summary={firstNames(made) || unfinished || purpose}
          isDone={made.length > 0}
          isOpen={index === open.index}
          takesFocus={index === open.index && open.takesFocus}
          toggle={() => setOpen({ index: index === open.index ? -1 : index, takesFocus: false })}
        >
          {content}
        </Step>
      ))}
    </Stack>
  );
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
        {(setUp) => <Steps {...setUp} />}
      </Loaded>
      <JournalQuestion />
      <ImportHistory />
    </Page>
  );
}
