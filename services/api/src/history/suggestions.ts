import { type Suggestion, suggestPlaces } from '@sojourn/core/analysis';
import type { Stay } from '@sojourn/core/detection';
import { distanceMetres } from '@sojourn/core/geo';
import { isoTime, SECOND } from '@sojourn/core/time';
import { guessVenues } from '@sojourn/journal';
import { latitude, longitude, places } from '@sojourn/places';
import { runInSlices } from '@sojourn/runtime/time-slices';
import { dismissedSpots, PrivacyMask, stayRetention, stays } from '@sojourn/tracking';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { listOf, noContent, timeOut } from '../http/schemas.ts';

const MOST_SUGGESTIONS = 50;
/** A suggestion's centre drifts as stays come and go. */
const SAME_SPOT_METRES = 150;
/** The name is shown as a guess, and the user can change it. Below this, it would mislead more than help. */
const LIKELY_ENOUGH = 0.3;

const suggestionSchema = z
  .object({
    lat: z.number(),
    lon: z.number(),
    radius: z.number(),
    stays: z.number(),
    totalSeconds: z.number(),
    firstAt: timeOut,
    lastAt: timeOut,
    name: z.string().nullable().describe('Of the likeliest venue there, if one is likely enough.'),
    credit: z.string().nullable().describe('Must be shown with the name.'),
  })
  .meta({ id: 'Suggestion' });

/** Of the average length, and ending as the latest did. */
function typicalStay({ lat, lon, stays: count, totalSeconds, lastAt }: Suggestion): Stay {
  return { lat, lon, from: lastAt - (totalSeconds / count) * SECOND, to: lastAt };
}

export const suggestionRoutes: Routes = (api, platform) => {
  const { store } = platform;

  api.get('/suggestions', {
    config: { costly: true },
    schema: {
      summary: 'List the spots where you often stay and have no place; add a place there to accept one',
      response: { 200: listOf(suggestionSchema) },
    },
    async handler({ user }) {
      const mask = await PrivacyMask.load(store, user);
      const kept: Stay[] = [];
      for await (const rows of store.pages(stays, user.id, { where: { expiresAt: { gt: platform.clock.now() } } })) {
        kept.push(...rows.map(({ value }) => value).filter((stay) => !mask.hidesStay(stay)));
      }
      const [own, dismissed] = await Promise.all([store.all(places, user.id), store.all(dismissedSpots, user.id)]);
      const found = (await runInSlices(user.id, suggestPlaces(kept, own)))
        .filter((suggestion) => dismissed.every((spot) => distanceMetres(spot, suggestion) > SAME_SPOT_METRES))
        .slice(0, MOST_SUGGESTIONS);
      const guesses = await guessVenues(platform, user, found.map(typicalStay), { limit: 1 });
      const items = found.map((suggestion, i) => {
        const venue = guesses[i]?.find(({ probability }) => probability >= LIKELY_ENOUGH);
        const times = { firstAt: isoTime(suggestion.firstAt), lastAt: isoTime(suggestion.lastAt) };
        return { ...suggestion, ...times, name: venue?.name ?? null, credit: venue?.credit ?? null };
      });
      return { items };
    },
  });

  api.post('/suggestions/dismiss', {
    schema: {
      summary: 'Stop suggesting a spot, for as long as stays are kept',
      body: z.strictObject({ lat: latitude, lon: longitude }),
      response: noContent,
    },
    async handler({ user, body }) {
      const spot = { ...body, ...stayRetention(user, platform.clock.now()) };
      await store.put(dismissedSpots, user.id, `${body.lat.toFixed(4)},${body.lon.toFixed(4)}`, spot);
    },
  });
};
