import { IconEye, IconKey, IconMessage, IconUser } from '@tabler/icons-react';
import { useInfiniteQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { GROUPS_KEY } from '../../api/keys.ts';
import { itemsOf, pagedOptions } from '../../api/paged.ts';
import { useMe } from '../../api/session.ts';
import { formatRecent } from '../../format/recent.ts';
import { Panel, Row, Rows } from '../../ui/panel.tsx';
import { Empty, Loaded, LoadedRows, ShowMore } from '../../ui/states.tsx';
import { KIND_ICONS } from '../destinations/icons.ts';
import { listOf } from '../venues/words.ts';
import { type Household, inGroup, LIVE } from './queries.ts';

type Audience = Pick<Schemas['Told'], 'followers' | 'destinations' | 'keys'>;

const PAGE_LENGTH = 10;

function Listeners({ followers, destinations, keys, members, sharing }: Audience & Household): ReactNode {
  const me = useMe();
  const others = members.filter(({ id }) => id !== me.id);
  function followWords({ placeId, placeName, arrivals, departures }: Audience['followers'][number]): string {
    const events = [arrivals && 'arrivals', departures && 'departures'].filter(Boolean).join(' and ');
    return `Follows your ${events} at ${placeName}${sharing.places.includes(placeId) ? '' : ', which you do not share'}.`;
  }
  const readers = keys.filter(({ scope }) => scope !== 'fixes');
  if (others.length + destinations.length + readers.length === 0)
    return <Empty icon={IconEye} title="Nobody else, so far" />;
  return (
    <Rows>
      {others.map(({ id, name }) => {
        const follows = followers.filter(({ userId }) => userId === id);
        return (
          <Row
            key={id}
            icon={IconUser}
            title={name}
            detail={follows.map(followWords).join(' ') || 'Does not follow you.'}
          />
        );
      })}
      {destinations.map(({ id, kind, name, enabled, goesTo }) => (
        <Row
          key={id}
          icon={KIND_ICONS[kind]}
          title={name}
          detail={`A destination of the group${goesTo ? `, at ${goesTo}` : ''}. ${enabled ? 'It can get all that you share.' : 'It is switched off.'}`}
        />
      ))}
      {readers.map(({ id, name }) => (
        <Row
          key={id}
          icon={IconKey}
          title={name}
          detail="An application’s key. It can read all that you have shared since it was made."
        />
      ))}
    </Rows>
  );
}

function eventWords({ toldAt, place, followers, destinations }: Schemas['ToldEvent']): string {
  const names = listOf([...followers, ...destinations].map(({ name }) => name));
  return `${formatRecent(toldAt, place.timeZone)} · ${names ? `for ${names}` : 'no message was sent'}`;
}

/** Who hears of the member, and everything that was told of them. */
export function Told(household: Household): ReactNode {
  const { id } = household.group;
  const read = (cursor: string | undefined, signal: AbortSignal): Promise<Schemas['Told']> =>
    body(
      api.GET('/api/v1/groups/{groupId}/told', {
        params: { ...inGroup(id), query: { cursor, limit: PAGE_LENGTH } },
        signal,
      }),
    );
  const query = useInfiniteQuery({
    ...pagedOptions([...GROUPS_KEY, id, 'told'], read),
    select: (data) => ({ audience: data.pages[0] as Schemas['Told'], items: itemsOf(data) }),
    ...LIVE,
  });
  return (
    <>
      <Panel
        title="Who hears of what"
        description="Every member can see what you share on the group’s page. Those who follow you can also get a message."
      >
        <Loaded query={query}>{({ audience }) => <Listeners {...household} {...audience} />}</Loaded>
      </Panel>
      <Panel title="What was told of you">
        <LoadedRows query={query} empty={<Empty icon={IconMessage} title="Nothing" />}>
          {(event) => <Row key={event.id} icon={IconMessage} title={event.text} detail={eventWords(event)} />}
        </LoadedRows>
        <ShowMore query={query} />
      </Panel>
    </>
  );
}
