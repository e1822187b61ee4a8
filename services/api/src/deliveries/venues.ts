import type { User } from '@sojourn/accounts';
import type { Position } from '@sojourn/core/geo';
import { changeDestination, connectionOf, requireDestination } from '@sojourn/delivery';
import { KINDS } from '@sojourn/destinations/kinds';
import { places } from '@sojourn/places';
import { ConflictError, NotFoundError } from '@sojourn/runtime/errors';
import type { Store } from '@sojourn/store';
import { PrivacyMask } from '@sojourn/tracking';
import { ownVenues } from '@sojourn/venues';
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

/** A search tells the destination where it is, so a venue that a private place hides is not found. */
async function requirePlaceOrVenue(
  store: Store,
  user: User,
  id: string,
): Promise<Position & { name: string; isVenue?: true }> {
  const [place, venue] = await Promise.all([store.get(places, user.id, id), store.get(ownVenues, user.id, id)]);
  if (place) return place;
  if (!venue || (await PrivacyMask.load(store, user)).hidesStay(venue)) throw new NotFoundError('place');
  return { ...venue, isVenue: true };
}

export const venueRoutes: Routes = (api, platform) => {
  const { store } = platform;

  api.get('/destinations/:id/venues', {
    schema: {
      summary: "Find venues near a place, or list the user's most-visited ones",
      description: 'To make a place of a venue, add the place and then confirm the venue for it.',
      params: idParams,
      querystring: z.object({
        placeId: id.optional().describe("A place, or one of the user's own venues. Without it, the most-visited."),
        query: label.optional().describe("The place's name by default."),
      }),
      response: { 200: listOf(venueSchema) },
    },
    async handler({ user, params, query }) {
      const destination = await requireDestination(store, user.id, params.id);
      const place = query.placeId ? await requirePlaceOrVenue(store, user, query.placeId) : undefined;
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
      summary: "Confirm which venue a place, or one of the user's own venues, is there",
      params: placeParams,
      body: z.strictObject({
        id,
        name: label,
        optIn: z.boolean().default(false).describe('Also opts the place in.'),
      }),
      response: { 200: destinationSchema },
    },
    async handler({ user, params: { id: destinationId, placeId }, body: { optIn, ...venue } }) {
      const { isVenue } = await requirePlaceOrVenue(store, user, placeId);
      const destination = await changeDestination(store, user.id, destinationId, (found) => {
        if (!KINDS[found.kind].venues) throw new ConflictError('This kind of destination has no venues.');
        const optedInPlaces = optIn && !isVenue ? [...new Set([...found.optedInPlaces, placeId])] : found.optedInPlaces;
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
