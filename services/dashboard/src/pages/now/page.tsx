import { Button, Group, Stack, Text, Title } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { formatTime } from '../../format/time.ts';
import { usePageTitle } from '../../frame/page.tsx';
import { MapPage } from '../../map/map-page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { placesQuery } from '../places/queries.ts';
import type { Confirmed } from '../venues/confirm-stay.tsx';
import { Devices, RecentCheckins } from './lists.tsx';
import { NowMap } from './map.tsx';
import classes from './now.module.css';
import { PauseOptions, PauseSwitch } from './pause.tsx';
import { nowQuery } from './queries.ts';
import { Status } from './status.tsx';
import { Failures, Notices, OpenQuestions, UnansweredJournal } from './waiting.tsx';

const CheckInHere = lazy(() => import('./check-in-here.tsx'));
const OtherStays = lazy(async () => ({ default: (await import('../venues/other-stays.tsx')).OtherStays }));

/** A stay under way has its own ways to check in, so the button then makes way. */
function HereButton({ isHidden }: { isHidden: boolean }): ReactNode {
  // Undefined until first opened, so that the dialog's script is not part of the first page load.
  const [opened, setOpened] = useState<boolean>();
  return (
    <>
      {!isHidden && (
        <Button variant="light" onClick={() => setOpened(true)}>
          Check in here
        </Button>
      )}
      <Suspense>{opened !== undefined && <CheckInHere opened={opened} close={() => setOpened(false)} />}</Suspense>
    </>
  );
}

export default function NowPage(): ReactNode {
  usePageTitle('Now');
  const query = useQuery(nowQuery);
  const places = useQuery(placesQuery).data;
  const [confirmed, setConfirmed] = useState<Confirmed>();
  return (
    <MapPage map={<NowMap now={query.data} places={places} />}>
      <Stack>
        <Group justify="space-between">
          <Title order={1}>Now</Title>
          {query.data && <PauseSwitch pause={query.data.pause} />}
        </Group>
        <Loaded query={query}>
          {(now) => (
            <>
              {query.error && (
                <Text size="sm" role="alert" className={classes.notice}>
                  {query.error.message} This is how things stood at {formatTime(now.time)}.
                </Text>
              )}
              <Status now={now} skewMs={Date.parse(now.time) - query.dataUpdatedAt} onConfirmed={setConfirmed} />
              <Suspense>{confirmed && <OtherStays visit={confirmed} close={() => setConfirmed(undefined)} />}</Suspense>
              {now.pause && <PauseOptions pause={now.pause} />}
              <OpenQuestions onConfirmed={setConfirmed} />
              <HereButton isHidden={now.stay !== null} />
              <Notices />
              <Failures />
              <RecentCheckins now={now} hasPlaces={Boolean(places?.length)} />
              <UnansweredJournal />
              <Devices now={now} />
            </>
          )}
        </Loaded>
      </Stack>
    </MapPage>
  );
}
