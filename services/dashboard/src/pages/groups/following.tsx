import { Anchor, Button, Group, Stack, Text, Title } from '@mantine/core';
import { IconUsers } from '@tabler/icons-react';
import { queryOptions, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { api, body, type Schemas } from '../../api/client.ts';
import { inTurn } from '../../api/in-turn.ts';
import { DESTINATIONS_KEY } from '../../api/keys.ts';
import { queryClient } from '../../api/query-client.ts';
import { useMe } from '../../api/session.ts';
import { Notice } from '../../ui/notice.tsx';
import { Panel } from '../../ui/panel.tsx';
import { SavedSwitch } from '../../ui/saved-switch.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { PushSwitch } from '../destinations/push-switch.tsx';
import { SearchablePlaces } from './place-search.tsx';
import { type GroupPlace, type Household, householdQuery, inGroup, type Member } from './queries.ts';

type Choices = Schemas['Following'];
type Follow = Choices['follows'][number];

const EVENTS = [
  ['arrivals', 'Arrivals'],
  ['departures', 'Departures'],
] as const;

function readChoices(groupId: string): Promise<Choices> {
  return body(api.GET('/api/v1/groups/{groupId}/following', { params: inGroup(groupId) }));
}

/** Under the key of the user's destinations, as it changes with them. */
export function followingQuery(groupId: string) {
  return queryOptions({ queryKey: [...DESTINATIONS_KEY, 'following', groupId], queryFn: () => readChoices(groupId) });
}

async function change(groupId: string, edit: (now: Choices) => Partial<Pick<Choices, 'follows' | 'channels'>>) {
  await inTurn(async () => {
    const changes = edit(await readChoices(groupId));
    await body(api.PUT('/api/v1/groups/{groupId}/following', { params: inGroup(groupId), body: changes }));
  });
  await Promise.all(
    [followingQuery(groupId), householdQuery(groupId)].map(({ queryKey }) =>
      queryClient.invalidateQueries({ queryKey }),
    ),
  );
}

function withFollow(follows: Follow[], changed: Pick<Follow, 'userId' | 'placeId'> & Partial<Follow>): Follow[] {
  const before = follows.find(({ userId, placeId }) => userId === changed.userId && placeId === changed.placeId);
  return [...follows.filter((one) => one !== before), { arrivals: false, departures: false, ...before, ...changed }];
}

function Person({ member, follows, ...household }: Household & { member: Member; follows: Follow[] }): ReactNode {
  const { group, places, hasMorePlaces } = household;
  const [showsAll, setShowsAll] = useState(false);
  const followAt = (id: string): Follow | undefined =>
    follows.find(({ userId, placeId }) => userId === member.id && placeId === id);
  const shown = places.filter(({ id }) => member.places.includes(id) || followAt(id));
  const rowOf = ({ id, name }: GroupPlace): ReactNode => (
    <Group key={id} gap="0.25rem 1rem">
      <Text size="sm" flex={{ base: '1 1 100%', xs: '1 1 10rem' }} miw={0}>
        {name}
        <Text span inherit c="dimmed">
          {!member.places.includes(id) && ' · not shared, so you hear nothing'}
        </Text>
      </Text>
      {EVENTS.map(([event, label]) => (
        <SavedSwitch
          key={event}
          label={label}
          aria-label={`${label} of ${member.name} at ${name}`}
          checked={followAt(id)?.[event] ?? false}
          save={(on) =>
            change(group.id, (now) => ({
              follows: withFollow(now.follows, { userId: member.id, placeId: id, [event]: on }),
            }))
          }
        />
      ))}
    </Group>
  );
  return (
    <Stack gap="xs" component="section" aria-label={member.name}>
      <Title order={3} fz="md">
        {member.name}
      </Title>
      {shown.length === 0 && (
        <Text size="sm" c="dimmed">
          They share no place with the group.
        </Text>
      )}
      {showsAll ? <SearchablePlaces {...household}>{(found) => found.map(rowOf)}</SearchablePlaces> : shown.map(rowOf)}
      {!showsAll && (hasMorePlaces || shown.length < places.length) && (
        <Button variant="subtle" size="compact-sm" mr="auto" ml={-8} onClick={() => setShowsAll(true)}>
          Show places that they do not share
        </Button>
      )}
    </Stack>
  );
}

function People(household: Household): ReactNode {
  const me = useMe();
  const others = household.members.filter(({ id }) => id !== me.id);
  const query = useQuery(followingQuery(household.group.id));
  if (others.length === 0) return <Empty icon={IconUsers} title="Nobody else is in the group" />;
  return (
    <Loaded query={query}>
      {({ follows }) => others.map((member) => <Person key={member.id} {...household} {...{ member, follows }} />)}
    </Loaded>
  );
}

/** Shown only to someone who follows anyone. */
export function NoChannel({ groupId, action }: { groupId: string; action?: ReactNode }): ReactNode {
  const { data } = useQuery(followingQuery(groupId));
  if (!data?.problem || data.follows.length === 0) return null;
  return (
    <Notice tone="warning" action={action}>
      {data.problem}
    </Notice>
  );
}

function Channels({ groupId }: { groupId: string }): ReactNode {
  const { data } = useQuery(followingQuery(groupId));
  const choose = (channelId: string, on: boolean): Promise<void> =>
    change(groupId, ({ destinations }) => ({
      channels: destinations.filter(({ id, chosen }) => (id === channelId ? on : chosen)).map(({ id }) => id),
    }));
  return (
    <>
      <PushSwitch isForNews />
      {data?.destinations.map(({ id, name, chosen, problem }) => (
        <SavedSwitch
          key={id}
          label={`Send this group’s news to ${name}`}
          description={problem}
          checked={chosen}
          save={(on) => choose(id, on)}
        />
      ))}
      <Text size="sm" c="dimmed">
        Add mail or ntfy under{' '}
        <Anchor component={Link} href="/destinations" inherit>
          Destinations
        </Anchor>
        . News of another person never goes to one that others can see.
      </Text>
    </>
  );
}

export function Following(household: Household): ReactNode {
  const { id } = household.group;
  return (
    <>
      <NoChannel groupId={id} />
      <Panel
        title="Whom you hear of"
        description="They can see that you follow them. You also hear if they miss an expected arrival there."
      >
        <People {...household} />
      </Panel>
      <Panel title="How you hear">
        <Channels groupId={id} />
      </Panel>
    </>
  );
}
