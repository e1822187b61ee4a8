import { isDeepStrictEqual } from 'node:util';
import { editPlaces } from '@sojourn/checkins';
import { type ReviewedMiss, reviewHistory, reviewMiss } from '@sojourn/core/analysis';
import { type NearMiss, placeById, type Rules } from '@sojourn/core/detection';
import type { Place } from '@sojourn/core/geo';
import { isoTime } from '@sojourn/core/time';
import { countCorners, hoursSchema, loadRules, polygonSchema } from '@sojourn/places';
import { buildPlace } from '@sojourn/places/build-place';
import type { StoreAndClock } from '@sojourn/platform';
import { chunksOf } from '@sojourn/runtime/collections';
import { ConflictError, InputError, NotFoundError } from '@sojourn/runtime/errors';
import { allFinished } from '@sojourn/runtime/promises';
import { runInSlices } from '@sojourn/runtime/time-slices';
import { nearMisses, PrivacyMask } from '@sojourn/tracking';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { pageOf, pageQuery, readPage } from '../http/paging.ts';
import { id, idParams, noContent, timeIn, timeOut } from '../http/schemas.ts';
import { placeSchema } from '../places/schemas.ts';
import { readEvidence } from './evidence.ts';

const CORNERS_A_LIST = 50_000;
/** Their reads overlap, and their fixes are in memory together. */
const REVIEWS_AT_ONCE = 5;
const figure = z.number().optional();
const reason = z.enum(['outside', 'too-short', 'too-coarse', 'cooldown', 'hours', 'paused']);

export const nearMissSchema = z
  .object({
    id: z.string(),
    place: placeSchema.describe('As it is now.'),
    reason,
    reasons: z.array(reason).describe('Every cause, starting with `reason`.'),
    sentence: z.string(),
    from: timeOut,
    to: timeOut,
    lat: z.number(),
    lon: z.number(),
    figures: z.object({
      stayedSeconds: z.number(),
      outsideMetres: figure,
      accuracyMetres: figure,
      dwellSeconds: figure,
      sinceLastArrivalSeconds: figure,
      cooldownSeconds: figure,
    }),
    change: z
      .object({
        radius: figure,
        polygon: polygonSchema.optional(),
        dwell: figure,
        cooldown: figure,
        hours: hoursSchema.optional(),
      })
      .nullable()
      .describe('A change to the place with which a rerun catches the stay. Null if none was found.'),
    applied: z.boolean().describe('The place as it is now catches the stay, so no change is needed.'),
  })
  .meta({ id: 'NearMiss' });

/** The most near misses in one reply. Each includes its place's outline twice, so large outlines mean fewer. */
export function mostNearMisses(places: readonly Place[]): number {
  return Math.ceil(CORNERS_A_LIST / Math.max(1, ...places.map((place) => countCorners([place]))));
}

/** Nothing, where the stay is now private. */
export function nearMissJson(miss: ReviewedMiss, place: Place, mask: PrivacyMask): z.infer<typeof nearMissSchema>[] {
  return mask.hidesStay(miss) ? [] : [{ ...miss, from: isoTime(miss.from), to: isoTime(miss.to), place }];
}

async function review(
  context: StoreAndClock,
  mask: PrivacyMask,
  rules: Rules,
  place: Place,
  miss: NearMiss,
): Promise<ReviewedMiss> {
  const evidence = await readEvidence(context, mask, rules, place, reviewHistory(place, miss)).catch((error) => {
    if (!(error instanceof InputError)) throw error;
  });
  // The stay has too many fixes to rerun, so no change can be vouched for.
  if (!evidence) return { ...miss, reasons: [miss.reason], change: null, applied: false };
  return runInSlices(mask.user.id, reviewMiss(rules, place, miss, evidence));
}

export const nearMissRoutes: Routes = (api, platform) => {
  const { store } = platform;

  api.get('/near-misses', {
    config: { costly: true },
    schema: {
      summary: 'List the stays that almost became check-ins, latest first',
      querystring: z.strictObject({
        ...pageQuery.shape,
        placeId: id.optional(),
        from: timeIn.optional().describe('Only those that last to this time or later.'),
        to: timeIn.optional().describe('Only those that began before this time.'),
      }),
      response: { 200: pageOf(nearMissSchema) },
    },
    async handler({ user, query: { placeId, from, to, ...page } }) {
      const [rules, mask] = await Promise.all([loadRules(store, user), PrivacyMask.load(store, user)]);
      const listed = rules.places.filter((place) => place.mode !== 'private' && place.id === (placeId ?? place.id));
      const query = {
        ...page,
        limit: Math.min(page.limit, mostNearMisses(rules.places)),
        where: {
          placeId: { in: listed.map((place) => place.id) },
          from: { lt: to },
          to: { gte: from },
          expiresAt: { gt: platform.clock.now() },
        },
        orderBy: 'from' as const,
        descending: true,
      };
      const { items, next } = await readPage(store, nearMisses, user.id, query, (miss) => !mask.hidesStay(miss));
      const show = async (miss: NearMiss): Promise<z.infer<typeof nearMissSchema>[]> => {
        const place = placeById(rules, miss.placeId);
        return place ? nearMissJson(await review(platform, mask, rules, place, miss), place, mask) : [];
      };
      const shown: z.infer<typeof nearMissSchema>[] = [];
      for (const some of chunksOf(items, REVIEWS_AT_ONCE)) shown.push(...(await allFinished(some.map(show))).flat());
      return { items: shown, next };
    },
  });

  api.post('/near-misses/:id/apply', {
    config: { costly: true },
    schema: {
      summary: 'Make the suggested change to the place',
      params: idParams,
      response: { 200: placeSchema },
    },
    async handler({ user, params }) {
      const nearMiss = await store.require(nearMisses, user.id, params.id, 'near miss');
      const [rules, mask] = await Promise.all([loadRules(store, user), PrivacyMask.load(store, user)]);
      const place = placeById(rules, nearMiss.placeId);
      if (!place) throw new NotFoundError('place');
      const { applied, change } = await review(platform, mask, rules, place, nearMiss);
      if (applied) return place;
      if (!change) throw new ConflictError('No change to the place would have caught this stay.');
      const changed = buildPlace(place.id, change, place);
      await editPlaces(platform, user.id, [place.id], (before) => {
        if (isDeepStrictEqual(before, place)) return changed;
        throw new ConflictError('The place has just been edited. Look at the near miss again.');
      });
      return changed;
    },
  });

  api.delete('/near-misses/:id', {
    schema: { summary: 'Dismiss a near miss', params: idParams, response: noContent },
    async handler({ user, params }) {
      await store.require(nearMisses, user.id, params.id, 'near miss');
      await store.remove(nearMisses, user.id, params.id);
    },
  });
};
