import { externalPersonId } from '@sojourn/applications';
import { isoTime, isoTimeOrNull, SECOND } from '@sojourn/core/time';
import { presenceOf } from '@sojourn/delivery';
import {
  type GroupCheckIn,
  groupCheckIns,
  memberName,
  membersOf,
  type PublishedCheckIn,
  personId,
} from '@sojourn/groups';
import type { Store } from '@sojourn/store';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { pageOf, pageQuery, readPage } from '../http/paging.ts';
import { id, listOf, timeOut } from '../http/schemas.ts';
import { journalFilter, periodOf } from '../journal/filter.ts';
import { groupParams } from './access.ts';

const placeSchema = z.object({
  id: z.string(),
  name: z.string(),
  lat: z.number(),
  lon: z.number(),
  timeZone: z.string(),
  externalId: z.string().optional().describe("This, `tags` and `metadata` come only with a person's check-in."),
  tags: z.array(z.string()).optional(),
  metadata: z.record(z.string(), z.unknown()).optional(),
});

const checkInSchema = z
  .object({
    id: z.string().describe("The group's own, like the number."),
    number: z.number(),
    userId: z.string().nullable().describe("The member's. Null for one of an application's people."),
    name: z.string().nullable().describe("The member's."),
    person: z.string().optional().describe("The application's own id, for one of its people."),
    place: placeSchema,
    arrivedAt: timeOut,
    leftAt: timeOut.nullable().describe('Null until a departure is told, which may be never.'),
    duration: z.number().nullable().describe('Seconds from arrival to departure.'),
    leftUncertain: z.boolean(),
    weak: z.boolean().describe('They probably arrived.'),
    late: z.boolean().describe('It was found well after the fact.'),
  })
  .meta({ id: 'GroupCheckIn' });

export const presenceSchema = checkInSchema
  .extend({ stale: z.boolean().describe('They arrived over a day ago, and may have left with no word of it.') })
  .meta({ id: 'Presence' });

const querystring = z.strictObject({
  ...pageQuery.shape,
  ...journalFilter.pick({ from: true, to: true, day: true }).shape,
  userId: id.optional(),
  person: externalPersonId.optional(),
  placeId: id.optional(),
  members: z.stringbool().optional().describe("Only members' check-ins, and none of an application's people."),
});

export async function checkInJson(
  store: Store,
  checkIn: GroupCheckIn & { number: number },
): Promise<z.infer<typeof checkInSchema>> {
  const { userId, person, arrivedAt, leftAt } = checkIn;
  return {
    ...checkIn,
    ...(person === undefined ? { name: await memberName(store, userId) } : { userId: null, name: null }),
    arrivedAt: isoTime(arrivedAt),
    leftAt: isoTimeOrNull(leftAt),
    duration: leftAt === null ? null : Math.round((leftAt - arrivedAt) / SECOND),
  };
}

export const groupCheckInRoutes: Routes = (api, platform) => {
  const { store } = platform;

  api.get('/groups/:groupId/checkins', {
    config: { keyScope: 'read' },
    schema: {
      summary: "List a group's check-ins, from the highest number down",
      description: "You see members' from when you joined. Owners and keys also see all those of the group's people.",
      params: groupParams,
      querystring,
      response: { 200: pageOf(checkInSchema) },
    },
    async handler({ group, membership, query }) {
      const { limit, cursor, userId, person, placeId } = query;
      const { range, holds } = periodOf(query);
      const { from = 0, to } = range;
      const where = {
        userId,
        and: [{ userId: person && personId(group.id, person) }],
        placeId,
        arrivedAt: { lt: to },
        or: [{ arrivedAt: { gte: from } }, { leftAt: { gte: from } }],
      };
      // A leaver's check-ins are removed just after their membership.
      const memberIds = new Set((await membersOf(store, group.id)).map((member) => member.id));
      const isShown = ({ userId, person, beganAt, arrivedAt, leftAt, place }: PublishedCheckIn): boolean =>
        (person !== undefined || (memberIds.has(userId) && beganAt >= membership.joinedAt)) &&
        holds({ from: arrivedAt, to: leftAt ?? arrivedAt }, place.timeZone);
      const orderBy = membership.role === 'owner' && !query.members ? 'number' : 'memberNumber';
      const page = { where, orderBy, descending: true, limit, cursor } as const;
      const { items, next } = await readPage(store, groupCheckIns, group.id, page, isShown);
      return { items: await Promise.all(items.map((checkIn) => checkInJson(store, checkIn))), next };
    },
  });

  api.get('/groups/:groupId/presence', {
    schema: {
      summary: 'See which member is at which shared place, and since when',
      description: 'Each has arrived since you joined and within 7 days, and no departure has been told.',
      params: groupParams,
      response: { 200: listOf(presenceSchema) },
    },
    async handler({ group, membership }) {
      const found = (await membersOf(store, group.id)).map(async (member) => {
        const here = await presenceOf(platform, { groupId: group.id, userId: member.id, since: membership.joinedAt });
        return here ? [{ ...(await checkInJson(store, here)), stale: here.isStale }] : [];
      });
      return { items: (await Promise.all(found)).flat() };
    },
  });
};
