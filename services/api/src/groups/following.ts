import type { User } from '@sojourn/accounts';
import type { Membership } from '@sojourn/groups';
import { type FollowerChannel, followerChannels, setFollowing } from '@sojourn/households';
import type { Platform } from '@sojourn/platform';
import { z } from 'zod';
import { kindName } from '../deliveries/views.ts';
import type { Routes } from '../http/api.ts';
import { id } from '../http/schemas.ts';
import { groupParams } from './access.ts';

const MOST_FOLLOWS = 1000;
const MOST_CHANNELS = 100;

const changes = z.strictObject({
  follows: z
    .array(
      z.strictObject({
        userId: id,
        placeId: id,
        arrivals: z.boolean().default(true),
        departures: z.boolean().default(false),
      }),
    )
    .max(MOST_FOLLOWS)
    .optional()
    .describe('Replaces the list. A missed arrival is told to all who follow that person at that place.'),
  channels: z
    .array(id)
    .max(MOST_CHANNELS)
    .nullable()
    .optional()
    .describe(
      'Ids of your own destinations. Null is the default: ntfy, mail, browsers, and webhooks that take notices.',
    ),
});

const followingSchema = z
  .object({
    follows: z.array(
      z.object({ userId: z.string(), placeId: z.string(), arrivals: z.boolean(), departures: z.boolean() }),
    ),
    channels: z.array(z.string()).nullable().describe('Those that you chose. Null while the default holds.'),
    destinations: z
      .array(
        z.object({
          id: z.string(),
          kind: kindName,
          name: z.string(),
          chosen: z.boolean().describe('By you, or by default.'),
          problem: z.string().nullable().describe('Why it cannot carry news now.'),
        }),
      )
      .describe('Your own destinations of the kinds that can be chosen.'),
    problem: z.string().nullable().describe('Set where no channel can carry what you follow, in words fit to show.'),
  })
  .meta({ id: 'Following' });

function whyUnheard(channels: FollowerChannel[]): string | null {
  const usable = channels.filter(({ problem }) => !problem);
  if (usable.some(({ isChosen }) => isChosen)) return null;
  return usable.length > 0
    ? 'You will hear nothing, as none of the channels that could carry it is chosen.'
    : 'You will hear nothing until you have a channel that only you see: browser notifications, mail to your own address or a protected ntfy topic.';
}

async function followingJson(
  platform: Platform,
  user: User,
  membership: Membership,
): Promise<z.infer<typeof followingSchema>> {
  const channels = await followerChannels(platform, user, membership);
  const listed = channels.map(({ destination: { id, kind, name }, isChosen, problem }) => ({
    id,
    kind,
    name,
    chosen: isChosen,
    problem: problem ?? null,
  }));
  return {
    follows: membership.follows,
    channels: membership.channels ? listed.filter(({ chosen }) => chosen).map(({ id }) => id) : null,
    destinations: listed,
    problem: whyUnheard(channels),
  };
}

export const followingRoutes: Routes = (api, platform) => {
  api.get('/groups/:groupId/following', {
    schema: { summary: 'Read whom you follow, and how', params: groupParams, response: { 200: followingSchema } },
    handler: ({ user, membership }) => followingJson(platform, user, membership),
  });

  api.put('/groups/:groupId/following', {
    schema: {
      summary: 'Choose whose arrivals and departures you hear of, and on which channels',
      params: groupParams,
      body: changes,
      response: { 200: followingSchema },
    },
    handler: async ({ user, group, body }) =>
      followingJson(platform, user, await setFollowing(platform, group.id, user.id, body)),
  });
};
