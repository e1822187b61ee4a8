import type { Place } from '@sojourn/core/geo';
import { addGroupPlace, deleteGroupPlace, editGroupPlace, GROUP_LIMITS, versionOf } from '@sojourn/households';
import { placeFields, places, placesAround, requirePlace } from '@sojourn/places';
import { buildPlace } from '@sojourn/places/build-place';
import { newId } from '@sojourn/runtime/tokens';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { pageOf, pageQuery, readPage } from '../http/paging.ts';
import { noContent } from '../http/schemas.ts';
import { around, byName } from '../places/listing.ts';
import { placeSchema } from '../places/schemas.ts';
import { actorOf, FOR_OWNERS, groupItemParams, groupParams } from './access.ts';

const groupPlaceSchema = placeSchema
  .omit({ message: true, group: true })
  .extend({ version: z.string().describe('Changes with the outline, dwell, cooldown, hours or zone.') })
  .meta({ id: 'GroupPlace' });

/** What a member's own destinations say and do at a place is not for the group to choose. */
const fields = placeFields.extend({
  mode: z.literal('auto', 'can only be "auto" for a group’s place').optional(),
  message: z.null('cannot be set for a group’s place').optional(),
});

function shown(place: Place): z.infer<typeof groupPlaceSchema> {
  return { ...place, version: versionOf(place) };
}

export const groupPlaceRoutes: Routes = (api, platform) => {
  const { store } = platform;

  api.get('/groups/:groupId/places', {
    config: { costly: true },
    schema: {
      summary: 'List the group’s places, or all those around a position, by name',
      params: groupParams,
      querystring: around.safeExtend({ ...pageQuery.shape, limit: pageQuery.shape.limit.default(GROUP_LIMITS.places) }),
      response: { 200: pageOf(groupPlaceSchema) },
    },
    async handler({ group, query: { lat, lon, within, ...page } }) {
      const { items, next } =
        lat !== undefined && lon !== undefined
          ? { items: await placesAround(store, group.id, { lat, lon }, within), next: null }
          : await readPage(store, places, group.id, { ...page, orderBy: 'name' });
      return { items: items.sort(byName).map(shown), next };
    },
  });

  api.post('/groups/:groupId/places', {
    config: FOR_OWNERS,
    schema: {
      summary: 'Add a place to the group; nobody shares it until they agree',
      params: groupParams,
      body: fields.required({ name: true }),
      response: { 201: groupPlaceSchema },
    },
    async handler(request) {
      const place = buildPlace(newId(), request.body);
      await addGroupPlace(platform, actorOf(request), place);
      return shown(place);
    },
  });

  api.get('/groups/:groupId/places/:id', {
    schema: { summary: 'Read a group’s place', params: groupItemParams, response: { 200: groupPlaceSchema } },
    handler: async ({ group, params }) => shown(await requirePlace(store, group.id, params.id)),
  });

  api.patch('/groups/:groupId/places/:id', {
    config: FOR_OWNERS,
    schema: {
      summary: 'Change a group’s place; a new version ends every agreement to it',
      params: groupItemParams,
      body: fields,
      response: { 200: groupPlaceSchema },
    },
    async handler(request) {
      const change = (before: Place): Place => buildPlace(before.id, request.body, before);
      return shown(await editGroupPlace(platform, actorOf(request), request.params.id, change));
    },
  });

  api.delete('/groups/:groupId/places/:id', {
    config: FOR_OWNERS,
    schema: { summary: 'Delete a group’s place; its check-ins stay', params: groupItemParams, response: noContent },
    handler: (request) => deleteGroupPlace(platform, actorOf(request), request.params.id),
  });
};
