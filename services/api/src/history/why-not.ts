import { whereabouts, whyNot, whyNotHistory } from '@sojourn/core/analysis';
import { loadRules, requirePlace } from '@sojourn/places';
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

export const whyNotRoutes: Routes = (api, platform) => {
  api.get('/places/:id/why-not', {
    config: { costly: true },
    schema: {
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
    async handler({ user, params, query }) {
      const { store } = platform;
      const range = checkedRange(query);
      const [place, rules] = await Promise.all([requirePlace(store, user.id, params.id), loadRules(store, user)]);
      const mask = await PrivacyMask.load(store, user);
      // The track is read first, so that a dwell which ends meanwhile is found as one or the other: counting or recorded.
      const track = await getTrack(store, user.id);
      const dwell = track ? whereabouts(track.state, rules).dwell : null;
      const evidence = await readEvidence(platform, mask, rules, place, whyNotHistory(place, range));
      const question = { place, range, dwell, now: platform.clock.now() };
      const answer = await runInSlices(user.id, whyNot(rules, question, evidence));
      const unrecorded = answer.visits.filter(({ fate }) => fate === 'unrecorded');
      return {
        ...answer,
        sentences: [...answer.sentences, ...(await describeRecorded(platform, user, place, range, unrecorded))],
        visits: foundJson(answer.visits, rules),
        nearMisses: answer.nearMisses
          .slice(-mostNearMisses([place]))
          .flatMap((nearMiss) => nearMissJson(nearMiss, place, mask)),
      };
    },
  });
};
