import { backTest, type FoundVisit } from '@sojourn/core/back-test';
import { makeRules, placeById, type Rules } from '@sojourn/core/rules';
import { DAY, isoTime, isoTimeOrNull } from '@sojourn/core/time';
import { whyNot, whyNotHistory } from '@sojourn/core/why-not';
import { buildPlace } from '@sojourn/domain/places/build-place';
import { placeFields } from '@sojourn/domain/places/fields';
import { loadRules, requirePlace } from '@sojourn/domain/places/places';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { id, idParams, timeIn, timeOut } from '../http/schemas.ts';
import { nearMissJson, nearMissSchema } from './near-misses.ts';
import { checkedRange, readBoundedHistory, timeRange } from './range.ts';
import { describeRecorded } from './recorded.ts';

const BACK_TEST_DAYS = 30;
const NEW_PLACE_ID = 'new';
const tags = ['explanations'];

const foundSchema = z
  .object({
    place: z.object({ id: z.string(), name: z.string(), timeZone: z.string() }),
    arrivedAt: timeOut,
    leftAt: timeOut.nullable(),
  })
  .meta({ id: 'FoundVisit' });

function foundJson(visits: FoundVisit[], rules: Rules): z.infer<typeof foundSchema>[] {
  return visits.flatMap(({ placeId, arrivedAt, leftAt }) => {
    const place = placeById(rules, placeId);
    return place ? [{ place, arrivedAt: isoTime(arrivedAt), leftAt: isoTimeOrNull(leftAt) }] : [];
  });
}

export const whyNotRoutes: Routes = (api, platform) => {
  api.get(
    '/places/:id/why-not',
    {
      schema: {
        tags,
        summary: 'What was seen and decided for a place in a range of time',
        params: idParams,
        querystring: timeRange,
        response: {
          200: z.object({
            sentences: z.array(z.string()),
            fixes: z.number(),
            fixesInside: z.number(),
            visits: z.array(foundSchema).describe('Those that the place’s present rules find.'),
            nearMisses: z.array(nearMissSchema),
          }),
        },
      },
    },
    async ({ user, params, query }) => {
      const { store } = platform;
      const range = checkedRange(query);
      const [place, rules] = await Promise.all([requirePlace(store, user.id, params.id), loadRules(store, user)]);
      const history = await readBoundedHistory(store, user, whyNotHistory(place, range));
      const answer = whyNot(rules, place, range, history, Date.now());
      return {
        ...answer,
        sentences: [...answer.sentences, ...(await describeRecorded(store, user, place, range, answer.visits))],
        visits: foundJson(answer.visits, rules),
        nearMisses: answer.nearMisses.flatMap((nearMiss) => nearMissJson(nearMiss, rules)),
      };
    },
  );
};

export const backTestRoutes: Routes = (api, platform) => {
  api.post(
    '/back-tests',
    {
      schema: {
        tags,
        summary: 'Run a new or changed place over the kept history; nothing is saved or delivered',
        body: z.strictObject({
          placeId: id.optional().describe('The place to change. Absent for a new one.'),
          place: placeFields,
          from: timeIn.optional().describe(`By default, ${BACK_TEST_DAYS} days ago.`),
        }),
        response: {
          200: z.object({
            fixes: z.number().describe('How many were run through.'),
            gained: z.array(foundSchema),
            lost: z.array(foundSchema).describe('At any place: a new one can take check-ins from the one around it.'),
            unchanged: z.array(foundSchema).describe('At this place.'),
          }),
        },
      },
    },
    async ({ user, body }) => {
      const { store } = platform;
      const now = Date.now();
      const before = body.placeId === undefined ? undefined : await requirePlace(store, user.id, body.placeId);
      const place = buildPlace(before?.id ?? NEW_PLACE_ID, body.place, before);
      const current = await loadRules(store, user);
      const changed = makeRules([...current.places.filter(({ id }) => id !== place.id), place], user.pauses);
      const history = await readBoundedHistory(store, user, {
        from: body.from ?? now - BACK_TEST_DAYS * DAY,
        to: now + DAY,
      });
      const { gained, lost, unchanged } = backTest(current, changed, history, now);
      const here = unchanged.filter(({ placeId }) => placeId === place.id);
      return {
        fixes: history.length,
        gained: foundJson(gained, changed),
        lost: foundJson(lost, current),
        unchanged: foundJson(here, changed),
      };
    },
  );
};
