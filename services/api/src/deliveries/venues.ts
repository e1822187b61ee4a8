import { changeDestination, connectionOf, requireDestination } from '@sojourn/delivery';
import { KINDS } from '@sojourn/destinations/kinds';
import { requirePlace } from '@sojourn/places';
import { ConflictError } from '@sojourn/runtime/errors';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { id, idParams, label, listOf } from '../http/schemas.ts';
import { destinationJson, destinationSchema } from './destination-views.ts';
import { orFailedDependency } from './failed-dependency.ts';

const placeParams = idParams.extend({ placeId: id });

const venueSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    lat: z.number(),
    lon: z.number(),
    address: z.string().nullable(),
    visits: z.number().nullable(),
  })
  .meta({ id: 'Venue' });

export const venueRoutes: Routes = (api, platform) => {
  const { store } = platform;

  api.get('/destinations/:id/venues', {
    schema: {
      summary: "Find venues near a place, or list the user's most-visited ones",
      description: 'To make a place of a venue, add the place and then confirm the venue for it.',
      params: idParams,
      querystring: z.object({
        placeId: id.optional().describe('Without it, the most-visited venues.'),
        query: label.optional().describe("The place's name by default."),
      }),
      response: { 200: listOf(venueSchema) },
    },
    async handler({ user, params, query }) {
      const destination = await requireDestination(store, user.id, params.id);
      const place = query.placeId ? await requirePlace(store, user.id, query.placeId) : undefined;
      if (destination.status !== 'ready') throw new ConflictError('Connect this destination first.');
      const [kind, connection] = [KINDS[destination.kind], connectionOf(platform, user, destination)];
      const finding = place
        ? kind.searchVenues?.(connection, place, query.query ?? place.name)
        : kind.mostVisitedVenues?.(connection);
      if (!finding) throw new ConflictError('This kind of destination has no venues to search.');
      return { items: await orFailedDependency(finding) };
    },
  });

  api.put('/destinations/:id/venues/:placeId', {
    schema: {
      summary: 'Confirm which venue a place is',
      params: placeParams,
      body: z.strictObject({
        id,
        name: label,
        optIn: z.boolean().default(false).describe('Also opts the place in.'),
      }),
      response: { 200: destinationSchema },
    },
    async handler({ user, params: { id: destinationId, placeId }, body: { optIn, ...venue } }) {
      await requirePlace(store, user.id, placeId);
      const destination = await changeDestination(store, user.id, destinationId, (found) => {
        if (!KINDS[found.kind].venues) throw new ConflictError('This kind of destination has no venues.');
        const optedInPlaces = optIn ? [...new Set([...found.optedInPlaces, placeId])] : found.optedInPlaces;
        return { ...found, optedInPlaces, venues: { ...found.venues, [placeId]: venue } };
      });
      return destinationJson(platform, user, destination);
    },
  });

  api.delete('/destinations/:id/venues/:placeId', {
    schema: { summary: "Forget a place's venue", params: placeParams, response: { 200: destinationSchema } },
    async handler({ user, params }) {
      const destination = await changeDestination(store, user.id, params.id, (found) => {
        const { [params.placeId]: _, ...venues } = found.venues;
        return { ...found, venues };
      });
      return destinationJson(platform, user, destination);
    },
  });
};
