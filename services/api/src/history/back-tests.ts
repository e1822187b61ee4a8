import { backTest } from '@sojourn/core/analysis';
import { makeRules } from '@sojourn/core/detection';
import { DAY } from '@sojourn/core/time';
import { loadRules, placeFields, requirePlace } from '@sojourn/places';
import { buildPlace } from '@sojourn/places/build-place';
import { runInSlices } from '@sojourn/runtime/time-slices';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { id, timeIn } from '../http/schemas.ts';
import { foundJson, foundSchema } from './found-visits.ts';
import { readBoundedHistory } from './range.ts';

const BACK_TEST_DAYS = 30;
const NEW_PLACE_ID = 'new';

export const backTestRoutes: Routes = (api, platform) => {
  api.post('/back-tests', {
    config: { costly: true },
    schema: {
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
    async handler({ user, body }) {
      const { store } = platform;
      const now = platform.clock.now();
      const before = body.placeId === undefined ? undefined : await requirePlace(store, user.id, body.placeId);
      const place = buildPlace(before?.id ?? NEW_PLACE_ID, body.place, before);
      const current = await loadRules(store, user);
      const changed = makeRules([...current.places.filter(({ id }) => id !== place.id), place], user.pauses);
      const history = await readBoundedHistory(platform, user, {
        from: body.from ?? now - BACK_TEST_DAYS * DAY,
        to: now + DAY,
      });
      const { gained, lost, unchanged } = await runInSlices(user.id, backTest(current, changed, history, now));
      const here = unchanged.filter(({ placeId }) => placeId === place.id);
      return {
        fixes: history.length,
        gained: foundJson(gained, changed),
        lost: foundJson(lost, current),
        unchanged: foundJson(here, changed),
      };
    },
  });
};
