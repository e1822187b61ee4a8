import type { User } from '@sojourn/accounts';
import { whereabouts, whyNot, whyNotHistory } from '@sojourn/core/analysis';
import type { Place } from '@sojourn/core/geo';
import type { TimeRange } from '@sojourn/core/time';
import { loadRules, requirePlace } from '@sojourn/places';
import type { StoreAndClock } from '@sojourn/platform';
import { runInSlices } from '@sojourn/runtime/time-slices';
import { getTrack, PrivacyMask } from '@sojourn/tracking';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { idParams } from '../http/schemas.ts';
import { readEvidence } from './evidence.ts';
import { foundJson, foundSchema } from './found-visits.ts';
import { mostNearMisses, nearMissJson, nearMissSchema } from './near-misses.ts';
import { checkedRange, timeRange } from './range.ts';
import { describeRecorded } from './recorded.ts';

export const whyNotSchema = z.object({
  sentences: z.array(z.string()),
  fixes: z.number(),
  fixesInside: z.number(),
  visits: z.array(foundSchema).describe('Those that the place’s present rules find.'),
  nearMisses: z.array(nearMissSchema),
});

export async function explainPlace(
  context: StoreAndClock,
  user: User,
  place: Place,
  asked: TimeRange,
): Promise<z.infer<typeof whyNotSchema>> {
  const { store, clock } = context;
  const range = checkedRange(asked);
  const [rules, mask] = await Promise.all([loadRules(store, user), PrivacyMask.load(store, user)]);
  // The track is read first, so that a dwell which ends meanwhile is found as one or the other: counting or recorded.
  const track = await getTrack(store, user.id);
  const dwell = track ? whereabouts(track.state, rules).dwell : null;
  const evidence = await readEvidence(context, mask, rules, place, whyNotHistory(place, range));
  const answer = await runInSlices(user.id, whyNot(rules, { place, range, dwell, now: clock.now() }, evidence));
  const unrecorded = answer.visits.filter(({ fate }) => fate === 'unrecorded');
  return {
    ...answer,
    sentences: [...answer.sentences, ...(await describeRecorded(context, user, place, range, unrecorded))],
    visits: foundJson(answer.visits, rules),
    nearMisses: answer.nearMisses
      .slice(-mostNearMisses([place]))
      .flatMap((nearMiss) => nearMissJson(nearMiss, place, mask)),
  };
}

export const whyNotRoutes: Routes = (api, platform) => {
  api.get('/places/:id/why-not', {
    config: { costly: true },
    schema: {
      summary: 'What was seen and decided for a place in a range of time',
      params: idParams,
      querystring: timeRange,
      response: { 200: whyNotSchema },
    },
    handler: async ({ user, params, query }) =>
      explainPlace(platform, user, await requirePlace(platform.store, user.id, params.id), query),
  });
};
