import { getUser, isPerson, type Person } from '@sojourn/accounts';
import { backTest } from '@sojourn/core/analysis';
import { withListedPlace } from '@sojourn/core/detection';
import type { Place } from '@sojourn/core/geo';
import { DAY } from '@sojourn/core/time';
import { countHeld, groupPeople } from '@sojourn/groups';
import { loadRules, requirePlace } from '@sojourn/places';
import type { StoreAndClock } from '@sojourn/platform';
import { runInSlices } from '@sojourn/runtime/time-slices';
import { keptPart, PrivacyMask } from '@sojourn/tracking';
import { z } from 'zod';
import { FOR_READING_KEYS, groupParams } from '../groups/access.ts';
import { buildGroupPlace, groupPlaceFields } from '../groups/place-fields.ts';
import { readEvidence } from '../history/evidence.ts';
import { foundJson, foundSchema } from '../history/found-visits.ts';
import { MOST_FIXES } from '../history/range.ts';
import type { Routes } from '../http/api.ts';
import { pageQuery, readPage, writeCursor } from '../http/paging.ts';
import { id, timeIn } from '../http/schemas.ts';

const MOST_PEOPLE = 1000;

const found = z.array(foundSchema.extend({ person: z.string() }));

const resultSchema = z
  .object({
    people: z.number().describe('How many this reply covers.'),
    peopleInGroup: z.number(),
    next: z.string().nullable().describe('The `cursor` for the people after these. Null once the last is covered.'),
    fixes: z.number().describe('How many were run through.'),
    gained: found,
    lost: found.describe('At any place: a new one can take check-ins from the one around it.'),
    unchanged: z.number().describe('How many check-ins at this place stay.'),
  })
  .meta({ id: 'GroupBackTest' });

type Findings = Pick<z.infer<typeof resultSchema>, 'fixes' | 'gained' | 'lost' | 'unchanged'>;

interface Change {
  place: Place;
  /** The longer of the place's old and new. */
  cooldown: number;
  from: number;
}

async function backTestPerson(context: StoreAndClock, user: Person, change: Change): Promise<Findings> {
  const { place, cooldown, from } = change;
  const { groupId, externalId: person } = user.person;
  const now = context.clock.now();
  const range = keptPart({ from, to: now + DAY }, user, now);
  const [current, mask] = await Promise.all([loadRules(context.store, user), PrivacyMask.load(context.store, user)]);
  const changed = withListedPlace(current, place);
  const evidence = await readEvidence(context, mask, current, { id: place.id, cooldown }, range);
  const { gained, lost, unchanged } = await runInSlices(groupId, backTest(current, changed, evidence, range));
  return {
    fixes: evidence.fixes.length,
    gained: foundJson(gained, changed).map((visit) => ({ ...visit, person })),
    lost: foundJson(lost, current).map((visit) => ({ ...visit, person })),
    unchanged: unchanged.filter(({ placeId }) => placeId === place.id).length,
  };
}

export const groupBackTestRoutes: Routes = (api, platform) => {
  const { store } = platform;

  api.post('/groups/:groupId/back-tests', {
    config: { ...FOR_READING_KEYS, costly: true },
    schema: {
      summary: 'Run a new or changed place over the people’s kept history; nothing is saved or delivered',
      params: groupParams,
      body: z.strictObject({
        placeId: id.optional().describe('The place to change. Absent for a new one.'),
        place: groupPlaceFields,
        from: timeIn.optional().describe('By default, all that is kept.'),
        limit: z.int().min(1).max(MOST_PEOPLE).default(MOST_PEOPLE).describe('The most people to cover.'),
        cursor: pageQuery.shape.cursor,
      }),
      response: { 200: resultSchema },
    },
    async handler({ group, body: { placeId, place: fields, from = 0, limit, cursor } }) {
      const before = placeId === undefined ? undefined : await requirePlace(store, group.id, placeId);
      const place = buildGroupPlace(group.id, fields, before);
      const change = { place, cooldown: Math.max(place.cooldown, before?.cooldown ?? 0), from };
      const page = await readPage(store, groupPeople, group.id, { limit, cursor, orderBy: 'externalId' });
      const people = await Promise.all(page.items.map((entry) => getUser(store, entry.id)));
      const findings: Findings[] = [];
      let [{ next }, fixes] = [page, 0];
      for (const user of people) {
        if (!user || !isPerson(user)) continue;
        const own = await backTestPerson(platform, user, change);
        findings.push(own);
        fixes += own.fixes;
        if (fixes < MOST_FIXES || user === people.at(-1)) continue;
        next = writeCursor({ sort: user.person.externalId, id: user.id });
        break;
      }
      return {
        people: findings.length,
        peopleInGroup: await countHeld(store, group.id, 'people'),
        next,
        fixes,
        gained: findings.flatMap(({ gained }) => gained),
        lost: findings.flatMap(({ lost }) => lost),
        unchanged: findings.reduce((sum, { unchanged }) => sum + unchanged, 0),
      };
    },
  });
};
