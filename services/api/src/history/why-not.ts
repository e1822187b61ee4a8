import { whyNot, whyNotHistory } from '@sojourn/core/analysis';
import { loadRules, requirePlace } from '@sojourn/places';
import { runInSlices } from '@sojourn/runtime/time-slices';
import { PrivacyMask } from '@sojourn/tracking';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { idParams } from '../http/schemas.ts';
import { foundJson, foundSchema } from './found-visits.ts';
import { mostNearMisses, nearMissJson, nearMissSchema } from './near-misses.ts';
import { checkedRange, readBoundedHistory, timeRange } from './range.ts';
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
      const history = await readBoundedHistory(platform, user, whyNotHistory(place, range));
      const answer = await runInSlices(user.id, whyNot(rules, place, range, history, platform.clock.now()));
      return {
        ...answer,
        sentences: [...answer.sentences, ...(await describeRecorded(platform, user, place, range, answer.visits))],
        visits: foundJson(answer.visits, rules),
        nearMisses: answer.nearMisses
          .slice(-mostNearMisses([place]))
          .flatMap((nearMiss) => nearMissJson(nearMiss, rules, mask)),
      };
    },
  });
};
