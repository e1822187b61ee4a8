import { Group, Stack, Text, Title } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { formatTime } from '../../format/time.ts';
import { usePageTitle } from '../../frame/page.tsx';
import { MapPage } from '../../map/map-page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { FailingDestinations } from '../destinations/failing.tsx';
import { placesQuery } from '../places/queries.ts';
import { Devices, RecentCheckins } from './lists.tsx';
import { NowMap } from './map.tsx';
import classes from './now.module.css';
import { PauseOptions, PauseSwitch } from './pause.tsx';
import { nowQuery } from './queries.ts';
import { Status } from './status.tsx';
import { Notices, Questions } from './waiting.tsx';

export default function NowPage(): ReactNode {
  usePageTitle('Now');
  const query = useQuery(nowQuery);
  const places = useQuery(placesQuery).data;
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
              <Status now={now} skewMs={Date.parse(now.time) - query.dataUpdatedAt} />
              {now.pause && <PauseOptions pause={now.pause} />}
              <Questions />
              <Notices />
              <FailingDestinations />
              <RecentCheckins now={now} hasPlaces={Boolean(places?.length)} />
              <Devices now={now} />
            </>
          )}
        </Loaded>
      </Stack>
    </MapPage>
  );
}
