import { isoTime } from '@sojourn/core/time';
import { type Destination, destinations, newsPost, openSecrets } from '@sojourn/delivery';
import { KINDS } from '@sojourn/destinations/kinds';
import { type Group, type GroupEvent, groupEvents, memberName, membersOf } from '@sojourn/groups';
import { places } from '@sojourn/places';
import type { Platform } from '@sojourn/platform';
import type { Store } from '@sojourn/store';
import { z } from 'zod';
import { keySchema, listKeys } from '../applications/keys.ts';
import { kindName } from '../deliveries/views.ts';
import type { Routes } from '../http/api.ts';
import { pageOf, pageQuery, readPage } from '../http/paging.ts';
import { timeOut } from '../http/schemas.ts';
import { groupParams } from './access.ts';

const person = z.object({ userId: z.string(), name: z.string() });
const destination = z.object({ id: z.string(), kind: kindName, name: z.string() });

const toldEvent = z
  .object({
    id: z.string(),
    event: z.enum(['arrival', 'departure', 'missed']),
    toldAt: timeOut,
    place: z.object({ id: z.string(), name: z.string(), timeZone: z.string() }),
    text: z.string().describe('In the words of a message at `toldAt`.'),
    followers: z.array(person).describe('Those for whom a message was queued. Their channels are not shown.'),
    destinations: z.array(destination).describe("The group's destinations for which it was queued."),
  })
  .meta({ id: 'ToldEvent' });

const toldSchema = pageOf(toldEvent)
  .extend({
    followers: z
      .array(
        person.extend({ placeId: z.string(), placeName: z.string(), arrivals: z.boolean(), departures: z.boolean() }),
      )
      .describe('Who follows you where. They hear of a place only while you share it.'),
    destinations: z.array(
      destination.extend({
        enabled: z.boolean(),
        goesTo: z.string().nullable().describe('The recipient or the server, where it has one.'),
      }),
    ),
    keys: z.array(keySchema).describe('Each can read what was told since it was made, unless its scope is `fixes`.'),
  })
  .meta({ id: 'Told' });
type Told = z.infer<typeof toldSchema>;

async function followersOf(store: Store, groupId: string, userId: string): Promise<Told['followers']> {
  const followers = (await membersOf(store, groupId)).map(async (member) => {
    const follows = member.follows.filter((follow) => follow.userId === userId);
    const keys = follows.map(({ placeId }) => ({ owner: groupId, id: placeId }));
    const [name, found] = await Promise.all([memberName(store, member.id), store.read(places, keys)]);
    return follows.map((follow, i) => ({ ...follow, userId: member.id, name, placeName: found[i]?.value.name ?? '' }));
  });
  return (await Promise.all(followers)).flat();
}

/** A path or topic can serve as a password, so only the host is shown. */
function destinationJson(platform: Platform, groupId: string, shown: Destination): Told['destinations'][number] {
  const { id, kind, name, enabled, settingsLost } = shown;
  const settings = settingsLost ? undefined : openSecrets(platform, groupId, shown).settings;
  const goesTo = settings && (KINDS[kind].recipient?.(settings) ?? KINDS[kind].host?.(settings)?.target.host);
  return { id, kind, name, enabled, goesTo: goesTo ?? null };
}

async function eventJson(store: Store, group: Group, name: string, event: GroupEvent): Promise<Told['items'][number]> {
  const { id, news, reportedAt, told } = event;
  const followers = told?.followers.map(async (userId) => ({ userId, name: await memberName(store, userId) }));
  return {
    id,
    event: news.type === 'correction' ? 'departure' : news.type,
    toldAt: isoTime(reportedAt),
    place: news.type === 'missed' ? news.place : news.checkIn.place,
    text: newsPost(group, event, { name }, reportedAt).text,
    followers: await Promise.all(followers ?? []),
    destinations: z.array(destination).parse(told?.destinations ?? []),
  };
}

export const toldRoutes: Routes = (api, platform) => {
  const { store } = platform;

  api.get('/groups/:groupId/told', {
    schema: {
      summary: 'See who hears of you, and all that was told, newest first',
      params: groupParams,
      querystring: pageQuery,
      response: { 200: toldSchema },
    },
    async handler({ user, group, query }) {
      const [{ items, next }, followers, all] = await Promise.all([
        readPage(store, groupEvents, group.id, {
          ...query,
          where: { userId: user.id },
          orderBy: 'sequence',
          descending: true,
        }),
        followersOf(store, group.id, user.id),
        store.all(destinations, group.id),
      ]);
      return {
        followers,
        keys: await listKeys(store, group.id),
        destinations: all
          .sort((a, b) => a.createdAt - b.createdAt)
          .map((one) => destinationJson(platform, group.id, one)),
        items: await Promise.all(items.map((event) => eventJson(store, group, user.name, event))),
        next,
      };
    },
  });
};
