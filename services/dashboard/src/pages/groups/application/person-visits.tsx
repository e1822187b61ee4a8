import { Badge, Group } from '@mantine/core';
import { IconMapPin, IconMapPinCheck } from '@tabler/icons-react';
import { skipToken, useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { api, body, type Schemas } from '../../../api/client.ts';
import { GROUPS_KEY } from '../../../api/keys.ts';
import { pagedOptions } from '../../../api/paged.ts';
import { Panel, Row } from '../../../ui/panel.tsx';
import { Empty, Loaded, LoadedRows, ShowMore } from '../../../ui/states.tsx';
import { DayField, Story, useDay } from '../../near-misses/story.tsx';
import { UNANNOUNCED } from '../../timeline/visit-words.ts';
import { listOf } from '../../venues/words.ts';
import { GroupPlaceSelect } from '../place-search.tsx';
import type { GroupPlace, Household } from '../queries.ts';
import { timesOf } from '../today.tsx';

export interface PersonPath {
  groupId: string;
  person: string;
}

type Visit = Schemas['PersonVisit'];

const PAGE_LENGTH = 10;

function whereabouts(visits: Visit[], hasMore: boolean): string {
  const open = visits.filter(({ leftAt, unannounced }) => !leftAt && !unannounced);
  if (open.length === 0) return `Not checked in ${hasMore ? 'at any of these' : 'anywhere'}.`;
  return `Checked in at ${listOf(open.map(({ place }) => place.name))}, and not heard to leave.`;
}

export function PersonVisits({ path }: { path: PersonPath }): ReactNode {
  const query = useInfiniteQuery({
    ...pagedOptions([...GROUPS_KEY, path, 'visits'], (cursor, signal) => {
      const params = { path, query: { cursor, limit: PAGE_LENGTH } };
      return body(api.GET('/api/v1/groups/{groupId}/people/{person}/visits', { params, signal }));
    }),
    refetchInterval: 15_000,
  });
  return (
    <Panel title="Visits" description={query.data && whereabouts(query.data, query.hasNextPage)}>
      <LoadedRows query={query} empty={<Empty icon={IconMapPin} title="No visits" />}>
        {(visit) => (
          <Row
            key={visit.id}
            icon={visit.leftAt ? IconMapPin : IconMapPinCheck}
            title={`${visit.weak ? 'Probably ' : ''}${visit.place.name}`}
            badges={visit.unannounced && <Badge color="gray">{UNANNOUNCED[visit.unannounced].label}</Badge>}
            detail={timesOf(visit)}
          />
        )}
      </LoadedRows>
      <ShowMore query={query} />
    </Panel>
  );
}

export function PersonWhyNot({ path, ...household }: Household & { path: PersonPath }): ReactNode {
  const [place, setPlace] = useState<GroupPlace>();
  const { period, refetchInterval, ...choice } = useDay(place?.timeZone);
  const params = place && period && { path, query: { ...period, placeId: place.id } };
  const answer = useQuery({
    queryKey: [...GROUPS_KEY, 'why-not', params],
    queryFn: params ? () => body(api.GET('/api/v1/groups/{groupId}/people/{person}/why-not', { params })) : skipToken,
    refetchInterval,
  });
  if (household.places.length === 0) return null;
  return (
    <Panel title="Why not?" description="Choose a place and a day. Sojourn says what it saw, and what it decided.">
      <Group gap="sm" align="flex-start" wrap="nowrap" grow preventGrowOverflow={false}>
        <GroupPlaceSelect {...household} value={place} onChange={setPlace} />
        <DayField {...choice} />
      </Group>
      {params && <Loaded query={answer}>{({ sentences }) => <Story sentences={sentences} />}</Loaded>}
    </Panel>
  );
}
