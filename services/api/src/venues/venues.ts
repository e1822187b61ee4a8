import type { User } from '@sojourn/accounts';
import { editVenue, guessVenues } from '@sojourn/journal';
import { latitude, longitude, tagList } from '@sojourn/places';
import { NotFoundError } from '@sojourn/runtime/errors';
import { searchText } from '@sojourn/store';
import { PrivacyMask } from '@sojourn/tracking';
import { type OwnVenue, ownVenues } from '@sojourn/venues';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { pageOf, pageQuery, readPage } from '../http/paging.ts';
import { idParams, label, listOf } from '../http/schemas.ts';
import { guessJson, guessSchema, ownVenueJson, ownVenueSchema } from './views.ts';

const MOST_NEARBY = 20;

const search = z.string().trim().max(200).optional().describe('Part of the name, in any case and with any accents.');

const nearbyQuery = z.object({
  lat: z.coerce.number().pipe(latitude),
  lon: z.coerce.number().pipe(longitude),
  accuracy: z.coerce.number().min(0).max(10_000_000).optional().describe('Metres.'),
  search,
});

const venueChanges = z.strictObject({ name: label, category: label.nullable(), tags: tagList }).partial();

export const ownVenueRoutes: Routes = (api, platform) => {
  const { store, clock } = platform;

  async function requireVenue(user: User, id: string): Promise<OwnVenue> {
    const [venue, mask] = await Promise.all([store.get(ownVenues, user.id, id), PrivacyMask.load(store, user)]);
    if (!venue || mask.hidesStay(venue)) throw new NotFoundError('venue');
    return venue;
  }

  api.get('/venues/nearby', {
    config: { costly: true },
    schema: {
      summary: 'Guess the venue at a position, for someone who is there now',
      description: 'With `search`, it looks within 500 m. In or beside a private place it finds nothing.',
      querystring: nearbyQuery,
      response: { 200: listOf(guessSchema) },
    },
    async handler({ user, query: { search, ...position } }) {
      const stay = { ...position, from: clock.now(), to: clock.now(), isUnderWay: true };
      const [guesses = []] = await guessVenues(platform, user, [stay], { mayLookUp: true, limit: MOST_NEARBY, search });
      return { items: guesses.map(guessJson) };
    },
  });

  api.get('/venues', {
    config: { costly: true },
    schema: {
      summary: 'List the venues that the user has imported, confirmed or typed in, by name',
      querystring: pageQuery.extend({ search }),
      response: { 200: pageOf(ownVenueSchema) },
    },
    async handler({ user, query: { search, ...page } }) {
      const mask = await PrivacyMask.load(store, user);
      const where = { searchText: search ? { contains: searchText(search) } : undefined };
      const query = { ...page, where, orderBy: 'searchText' } as const;
      const { items, next } = await readPage(store, ownVenues, user.id, query, (venue) => !mask.hidesStay(venue));
      return { items: items.map(ownVenueJson), next };
    },
  });

  api.get('/venues/:id', {
    schema: { summary: 'Read one of the user’s venues', params: idParams, response: { 200: ownVenueSchema } },
    handler: async ({ user, params }) => ownVenueJson(await requireVenue(user, params.id)),
  });

  api.patch('/venues/:id', {
    config: { costly: true },
    schema: {
      summary: 'Change a venue’s name, category or tags, in its past visits too',
      params: idParams,
      body: venueChanges,
      response: { 200: ownVenueSchema },
    },
    async handler({ user, params, body: { category, ...named } }) {
      const { id } = await requireVenue(user, params.id);
      const changes = category === undefined ? named : { ...named, category: category ?? undefined };
      return ownVenueJson(await editVenue(store, user.id, id, changes));
    },
  });
};
