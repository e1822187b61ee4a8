import { IconDoorEnter, IconMapPinCheck, IconUser } from '@tabler/icons-react';
import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { GROUPS_KEY } from '../../api/keys.ts';
import { pagedOptions } from '../../api/paged.ts';
import { formatStay } from '../../format/amounts.ts';
import { formatRecent } from '../../format/recent.ts';
import { LinkButton } from '../../ui/link-button.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Panel, Row, Rows } from '../../ui/panel.tsx';
import { Empty, Loaded, LoadedRows, ShowMore } from '../../ui/states.tsx';
import { Expected } from './expected.tsx';
import { NoChannel } from './following.tsx';
import { type Household, inGroup, LIVE, type Member } from './queries.ts';

const PAGE_LENGTH = 10;

/** "since today, 08:12". */
function since(time: string, timeZone: string): string {
  return `since ${formatRecent(time, timeZone).replace(/^(Today|Yesterday)/, (day) => day.toLowerCase())}`;
}

function whereaboutsOf({ places }: Member, here: Schemas['Presence'] | undefined): string {
  if (!here) return places.length > 0 ? 'Not known to be at a shared place' : 'Shares no place';
  const { place, arrivedAt, weak, stale } = here;
  const at = `${place.name} ${since(arrivedAt, place.timeZone)}`;
  if (stale) return `No departure is known from ${at}`;
  return `${weak ? 'Probably at' : 'At'} ${at}`;
}

function Whereabouts({ group, members }: Household): ReactNode {
  const query = useQuery({
    queryKey: [...GROUPS_KEY, group.id, 'presence'],
    queryFn: () => body(api.GET('/api/v1/groups/{groupId}/presence', { params: inGroup(group.id) })),
    ...LIVE,
  });
  return (
    <Panel title="Who is where" description="By the last arrival or departure that was shared.">
      {query.isRefetchError && <Notice tone="warning">This may be out of date. {query.error.message}</Notice>}
      <Loaded query={query}>
        {({ items }) => (
          <Rows>
            {members.map((member) => {
              const here = items.find(({ userId }) => userId === member.id);
              const icon = here ? IconMapPinCheck : IconUser;
              return <Row key={member.id} icon={icon} title={member.name} detail={whereaboutsOf(member, here)} />;
            })}
          </Rows>
        )}
      </Loaded>
    </Panel>
  );
}

export function timesOf({
  arrivedAt,
  place,
  duration,
  leftUncertain,
}: Schemas['GroupCheckIn' | 'PersonVisit']): string {
  const arrived = formatRecent(arrivedAt, place.timeZone);
  return duration === null
    ? arrived
    : `${arrived} · left after ${leftUncertain ? 'about ' : ''}${formatStay(duration)}`;
}

function RecentArrivals({ groupId }: { groupId: string }): ReactNode {
  const query = useInfiniteQuery({
    ...pagedOptions([...GROUPS_KEY, groupId, 'checkins'], (cursor, signal) => {
      const params = { ...inGroup(groupId), query: { members: 'true', cursor, limit: PAGE_LENGTH } };
      return body(api.GET('/api/v1/groups/{groupId}/checkins', { params, signal }));
    }),
    ...LIVE,
  });
  return (
    <Panel title="Recent arrivals">
      <LoadedRows
        query={query}
        empty={
          <Empty icon={IconDoorEnter} title="None to show">
            You see the arrivals that members have shared since you joined.
          </Empty>
        }
      >
        {(checkIn) => (
          <Row
            key={checkIn.id}
            icon={IconDoorEnter}
            title={`${checkIn.name} ${checkIn.weak ? 'probably ' : ''}reached ${checkIn.place.name}`}
            detail={timesOf(checkIn)}
          />
        )}
      </LoadedRows>
      <ShowMore query={query} />
    </Panel>
  );
}

/** What a new group still lacks, for its owners. */
function NextStep({ group, members, places }: Household): ReactNode {
  if (group.role !== 'owner' || (places.length > 0 && members.length > 1)) return null;
  const [text, label, path] =
    places.length === 0
      ? ['The group has no places yet. Start with one, such as a school.', 'Add a place', 'places/new']
      : ['You are the only member.', 'Invite people', 'members'];
  const link = (
    <LinkButton variant="filled" href={`/groups/${group.id}/${path}`}>
      {label}
    </LinkButton>
  );
  return <Notice action={link}>{text}</Notice>;
}

export function Today(household: Household): ReactNode {
  const { id } = household.group;
  return (
    <>
      <NextStep {...household} />
      <NoChannel groupId={id} action={<LinkButton href={`/groups/${id}/following`}>Choose a channel</LinkButton>} />
      <Whereabouts {...household} />
      <Expected {...household} />
      <RecentArrivals groupId={id} />
    </>
  );
}
