import { Button, Group, Loader, NativeSelect, Stack, Text } from '@mantine/core';
import { IconCheck, IconWalk } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useMemo, useRef } from 'react';
import { Link } from 'wouter';
import { api, body, type Schemas } from '../../api/client.ts';
import { VISITS_KEY } from '../../api/keys.ts';
import { queryClient } from '../../api/query-client.ts';
import { MapView } from '../../map/map-view.tsx';
import { useAction } from '../../ui/action.ts';
import { type Fields, Form } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Loaded } from '../../ui/states.tsx';
import { VisitDeliveries } from '../destinations/delivery.tsx';
import { timelineLink } from '../timeline/link.ts';
import { VisitDetails } from '../timeline/visit-details.tsx';

export const LATEST_KEY = [...VISITS_KEY, 'latest'];

const SLOW_AFTER_MS = 30_000;

interface Sent {
  visitId: string;
  walk: { lat: number; lon: number }[];
  place: Schemas['Place'];
  sentAt: number;
}

function Result({ visit }: { visit: Schemas['Visit'] }): ReactNode {
  const { status, place } = visit;
  const deliveries = visit.deliveries.filter(({ event }) => event === 'arrival');
  if (status !== 'checked-in') {
    return (
      <>
        <Notice>{place.name} asks before it checks you in.</Notice>
        <VisitDetails visit={visit} linksToDay={false} />
      </>
    );
  }
  const timeline = (
    <Button component={Link} href={timelineLink(visit)} variant="default" size="xs">
      See it in the timeline
    </Button>
  );
  return (
    <>
      <Notice tone="good" title={`Checked in at ${place.name}`} action={timeline}>
        That was a trial. Real visits go the same way, with your phone in your pocket.
      </Notice>
      <VisitDeliveries visit={visit} deliveries={deliveries} />
    </>
  );
}

function Progress({ visitId, walk, place, sentAt }: Sent): ReactNode {
  // Poll the list, as the check-in's own URL answers 404 until it exists.
  const filter = { placeId: place.id, limit: 20 };
  const query = useQuery({
    queryKey: [...VISITS_KEY, 'trial', visitId],
    queryFn: () => body(api.GET('/api/v1/visits', { params: { query: filter } })),
    refetchInterval: () => (Date.now() - sentAt < SLOW_AFTER_MS ? 700 : 5000),
  });
  const visit = query.data?.items.find(({ id }) => id === visitId);
  const outcome = useRef<HTMLDivElement>(null);
  const status = visit?.status;
  useEffect(() => {
    if (!status) return;
    void queryClient.invalidateQueries({ queryKey: LATEST_KEY });
    outcome.current?.scrollIntoView({ block: 'nearest' });
  }, [status]);
  const places = useMemo(() => [place], [place]);
  const isSlow = query.dataUpdatedAt - sentAt > SLOW_AFTER_MS;
  const { lat, lon, name } = place;
  return (
    <Stack ref={outcome}>
      <Loaded query={query}>
        {() =>
          visit ? (
            <Result visit={visit} />
          ) : (
            <Group gap="xs" role="status" wrap="nowrap">
              <Loader size="xs" />
              <Text size="sm">
                {isSlow
                  ? 'No decision yet. The operator can check that a processor is running.'
                  : `Walking to ${name}…`}
              </Text>
            </Group>
          )
        }
      </Loaded>
      <MapView
        label="The simulated walk"
        inset
        height="11rem"
        places={places}
        track={walk}
        fit={[place, ...walk]}
        markers={[{ id: 'trial', lat, lon, label: name, icon: visit ? IconCheck : IconWalk }]}
      />
    </Stack>
  );
}

export function Trial({ places }: { places: Schemas['Place'][] }): ReactNode {
  const [first] = places;
  const action = useAction(async ({ optional }: Fields): Promise<Sent> => {
    const place = places.find(({ id }) => id === optional('placeId')) ?? first;
    if (!place) throw new Error('Add a place first.');
    return { ...(await body(api.POST('/api/v1/trials', { body: { placeId: place.id } }))), place, sentAt: Date.now() };
  });
  return (
    <>
      <Form action={action}>
        <Group gap="xs" align="flex-start">
          {places.length > 1 && (
            <NativeSelect
              aria-label="Place"
              flex="1 1 10rem"
              data={places.map(({ id, name }) => ({ value: id, label: name }))}
              {...action.field('placeId')}
            />
          )}
          <Button
            type="submit"
            variant={action.data ? 'default' : 'filled'}
            loading={action.isPending}
            leftSection={<IconWalk size={18} aria-hidden />}
          >
            Simulate a visit
          </Button>
        </Group>
      </Form>
      {action.data && <Progress key={action.data.visitId} {...action.data} />}
    </>
  );
}
