import { placesNear } from '@sojourn/core/detection';
import { type Fix, metresOutside } from '@sojourn/core/geo';
import { DAY, isoTime } from '@sojourn/core/time';
import { loadRules } from '@sojourn/places';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { listOf, timeOut } from '../http/schemas.ts';
import { nightPositions } from './nights.ts';
import { checkedRange, readBoundedHistory, timeRange } from './range.ts';

const NIGHTS_LOOKED_AT = 14;

const fixSchema = z
  .object({
    time: timeOut,
    lat: z.number(),
    lon: z.number(),
    accuracy: z.number().optional(),
    speed: z.number().optional(),
    device: z.string(),
  })
  .meta({ id: 'Fix' });

function evenlyThinned<Item>(items: Item[], most: number): Item[] {
  if (items.length <= most) return items;
  return Array.from({ length: most }, (_, i) => items[Math.round((i * (items.length - 1)) / (most - 1))] as Item);
}

export const fixRoutes: Routes = (api, platform) => {
  const { store } = platform;

  api.get('/history/fixes', {
    config: { costly: true },
    schema: {
      summary: 'The kept fixes of a range, oldest first, evenly thinned where there are more than `limit`',
      querystring: timeRange.extend({ limit: z.coerce.number().int().min(2).max(50_000).default(5000) }),
      response: { 200: listOf(fixSchema).extend({ total: z.number() }) },
    },
    async handler({ user, query }) {
      const kept = await readBoundedHistory(platform, user, checkedRange(query));
      const fixes = kept.filter((fix): fix is Fix => !fix.private);
      const items = await mapInSlices(user.id, evenlyThinned(fixes, query.limit), (fix) => ({
        ...fix,
        time: isoTime(fix.time),
      }));
      return { items, total: fixes.length };
    },
  });

  api.get('/history/nights', {
    config: { costly: true },
    schema: {
      summary: 'Where recent nights were spent, to warn before others are told of such a place',
      response: {
        200: listOf(z.object({ lat: z.number(), lon: z.number(), placeIds: z.array(z.string()) })),
      },
    },
    async handler({ user }) {
      const now = platform.clock.now();
      const rules = await loadRules(store, user);
      const nights = await nightPositions(platform, user, { from: now - NIGHTS_LOOKED_AT * DAY, to: now });
      const items = nights.map(({ lat, lon }) => {
        const covering = placesNear(rules, { lat, lon }).filter((place) => metresOutside(place, { lat, lon }) <= 0);
        return { lat, lon, placeIds: covering.map(({ id }) => id) };
      });
      return { items };
    },
  });
};
