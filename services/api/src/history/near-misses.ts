import { editPlaces } from '@sojourn/checkins';
import { type NearMiss, placeById, type Rules } from '@sojourn/core/detection';
import type { Place } from '@sojourn/core/geo';
import { isoTime } from '@sojourn/core/time';
import { countCorners, hoursSchema, loadRules, polygonSchema } from '@sojourn/places';
import { ConflictError, NotFoundError } from '@sojourn/runtime/errors';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import { nearMisses, PrivacyMask } from '@sojourn/tracking';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { pageOf, pageQuery, readPage } from '../http/paging.ts';
import { id, idParams, noContent, timeOut } from '../http/schemas.ts';
import { placeSchema } from '../places/schemas.ts';
import { isApplied, shownChange, withChange } from './place-change.ts';

const CORNERS_A_LIST = 50_000;
const figure = z.number().optional();

export const nearMissSchema = z
  .object({
    id: z.string(),
    place: placeSchema.describe('As it is now.'),
    reason: z.enum(['outside', 'too-short', 'too-coarse', 'cooldown', 'hours', 'paused']),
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
      .describe('The smallest change to the place that would have caught the stay.'),
    applied: z.boolean().describe('The place already has that change, or a wider one.'),
  })
  .meta({ id: 'NearMiss' });

/** The most near misses in one reply. Each includes its place's outline twice, so large outlines mean fewer. */
export function mostNearMisses(places: readonly Place[]): number {
  return Math.ceil(CORNERS_A_LIST / Math.max(1, ...places.map((place) => countCorners([place]))));
}

/** Nothing, where the place is gone or the stay is now private. */
export function nearMissJson(nearMiss: NearMiss, rules: Rules, mask: PrivacyMask): z.infer<typeof nearMissSchema>[] {
  const place = placeById(rules, nearMiss.placeId);
  if (!place || mask.hidesStay(nearMiss)) return [];
  const times = { from: isoTime(nearMiss.from), to: isoTime(nearMiss.to) };
  return [{ ...nearMiss, ...times, place, change: shownChange(place, nearMiss), applied: isApplied(place, nearMiss) }];
}

export const nearMissRoutes: Routes = (api, platform) => {
  const { store } = platform;

  api.get('/near-misses', {
    config: { costly: true },
    schema: {
      summary: 'List the stays that almost became check-ins, latest first',
      querystring: z.strictObject({ ...pageQuery.shape, placeId: id.optional() }),
      response: { 200: pageOf(nearMissSchema) },
    },
    async handler({ user, query: { placeId, ...page } }) {
      const [rules, mask] = await Promise.all([loadRules(store, user), PrivacyMask.load(store, user)]);
      const listed = rules.places.filter((place) => place.mode !== 'private' && place.id === (placeId ?? place.id));
      const query = {
        ...page,
        limit: Math.min(page.limit, mostNearMisses(rules.places)),
        where: { placeId: { in: listed.map((place) => place.id) }, expiresAt: { gt: platform.clock.now() } },
        orderBy: 'from' as const,
        descending: true,
      };
      const { items, next } = await readPage(store, nearMisses, user.id, query, (miss) => !mask.hidesStay(miss));
      const shown = await mapInSlices(user.id, items, (nearMiss) => nearMissJson(nearMiss, rules, mask));
      return { items: shown.flat(), next };
    },
  });

  api.post('/near-misses/:id/apply', {
    schema: {
      summary: 'Make the suggested change to the place',
      params: idParams,
      response: { 200: placeSchema },
    },
    async handler({ user, params }) {
      const nearMiss = await store.require(nearMisses, user.id, params.id, 'near miss');
      if (!nearMiss.change) throw new ConflictError('No change to the place would have caught this stay.');
      const [place] = await editPlaces(platform, user.id, [nearMiss.placeId], (before) => withChange(before, nearMiss));
      if (!place) throw new NotFoundError('place');
      return place;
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
