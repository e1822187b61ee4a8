import { backTest, type VisitOutcome } from '@sojourn/core/analysis';
import { makeRules } from '@sojourn/core/detection';
import { DAY } from '@sojourn/core/time';
import { loadRules, placeFields, requirePlace } from '@sojourn/places';
import { buildPlace } from '@sojourn/places/build-place';
import { runInSlices } from '@sojourn/runtime/time-slices';
import { keptPart, PrivacyMask } from '@sojourn/tracking';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { id, timeIn } from '../http/schemas.ts';
import { readEvidence } from './evidence.ts';
import { foundJson, foundSchema } from './found-visits.ts';

const BACK_TEST_DAYS = 30;
const NEW_PLACE_ID = 'new';

const tallySchema = z
  .object({
    checkins: z.number(),
    questions: z.number().describe('Visits that wait for a yes, or never got an answer.'),
    logged: z.number().describe('Visits recorded and sent nowhere.'),
  })
  .meta({ id: 'VisitTally' });

function tally(outcomes: VisitOutcome[], placeId: string): z.infer<typeof tallySchema> {
  const count = (action: VisitOutcome['action']): number =>
    outcomes.filter((outcome) => outcome.placeId === placeId && outcome.action === action).length;
  return { checkins: count('check-in'), questions: count('ask'), logged: count('log') };
}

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
          happened: tallySchema.describe('What is on record at this place for that time.'),
          wouldHave: tallySchema.describe(
            'The same with the change. Check-ins by hand stay, and undone ones stay out.',
          ),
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
      const range = keptPart({ from: body.from ?? now - BACK_TEST_DAYS * DAY, to: now + DAY }, user, now);
      const cooldown = Math.max(place.cooldown, before?.cooldown ?? 0);
      const mask = await PrivacyMask.load(store, user);
      const evidence = await readEvidence(platform, mask, current, { id: place.id, cooldown }, range);
      const result = await runInSlices(user.id, backTest(current, changed, evidence, range));
      const { gained, lost, unchanged } = result;
      const here = unchanged.filter(({ placeId }) => placeId === place.id);
      return {
        fixes: evidence.fixes.length,
        gained: foundJson(gained, changed),
        lost: foundJson(lost, current),
        unchanged: foundJson(here, changed),
        happened: tally(result.happened, place.id),
        wouldHave: tally(result.wouldHave, place.id),
      };
    },
  });
};
