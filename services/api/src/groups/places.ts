import type { Place } from '@sojourn/core/geo';
import { addGroupPlace, deleteGroupPlace, editGroupPlace } from '@sojourn/households';
import { latitude, longitude, places, placesAround, requirePlace, tagName } from '@sojourn/places';
import { InputError } from '@sojourn/runtime/errors';
import { searchText, tagKeys, type Where } from '@sojourn/store';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { pageOf, pageQuery, readPage } from '../http/paging.ts';
import { noContent } from '../http/schemas.ts';
import { around, byName } from '../places/listing.ts';
import { actorOf, FOR_FULL_KEYS, groupItemParams, groupParams } from './access.ts';
import {
  buildGroupPlace,
  groupPlaceFields,
  groupPlaceSchema,
  newGroupPlaceFields,
  shownGroupPlace,
} from './place-fields.ts';

const listQuery = around.safeExtend({
  ...pageQuery.shape,
  limit: pageQuery.shape.limit.default(500),
  tag: tagName.optional(),
  search: z.string().max(200).optional().describe('Part of a name, a tag or an externalId.'),
  box: z
    .string()
    .max(200)
    .optional()
    .describe(
      '`west,south,east,north`, in degrees, which must hold the place’s centre. It may cross the antimeridian.',
    ),
});

function inBox(box: string): Where<'lat' | 'lon'> {
  const sides = box.split(',').map((side) => (side.trim() === '' ? Number.NaN : Number(side)));
  const { data } = z.tuple([longitude, latitude, longitude, latitude]).safeParse(sides);
  if (!data || data[1] > data[3])
    throw new InputError('box: must be west,south,east,north, in degrees', { field: 'box' });
  const [west, south, east, north] = data;
  const halves = [{ lon: { gte: west } }, { lon: { lte: east } }];
  return { lat: { gte: south, lte: north }, ...(west <= east ? { and: halves } : { or: halves }) };
}

function matching({ tag, search, box }: z.infer<typeof listQuery>): Where<'lat' | 'lon' | 'tagKeys' | 'searchText'> {
  return {
    ...(box !== undefined && inBox(box)),
    ...(tag && { tagKeys: { contains: tagKeys([tag]) as string } }),
    ...(search?.trim() && { searchText: { contains: searchText(search) } }),
  };
}

export const groupPlaceRoutes: Routes = (api, platform) => {
  const { store } = platform;

  api.get('/groups/:groupId/places', {
    config: { costly: true, keyScope: 'read' },
    schema: {
      summary: 'List the group’s places, or all those around a position, by name',
      params: groupParams,
      querystring: listQuery,
      response: { 200: pageOf(groupPlaceSchema) },
    },
    async handler(request) {
      const { lat, lon, within, limit, cursor } = request.query;
      const [groupId, where] = [request.group.id, matching(request.query)];
      const { items, next } =
        lat !== undefined && lon !== undefined
          ? { items: await placesAround(store, groupId, { lat, lon }, within, where), next: null }
          : await readPage(store, places, groupId, { limit, cursor, where, orderBy: 'name' });
      return { items: items.sort(byName).map((place) => shownGroupPlace(request, place)), next };
    },
  });

  api.post('/groups/:groupId/places', {
    config: FOR_FULL_KEYS,
    schema: {
      summary: 'Add a place to the group; nobody shares it until they agree',
      params: groupParams,
      body: newGroupPlaceFields,
      response: { 201: groupPlaceSchema },
    },
    async handler(request) {
      const place = buildGroupPlace(request.group.id, request.body);
      await addGroupPlace(platform, actorOf(request), place);
      return shownGroupPlace(request, place);
    },
  });

  api.get('/groups/:groupId/places/:id', {
    config: { keyScope: 'read' },
    schema: { summary: 'Read a group’s place', params: groupItemParams, response: { 200: groupPlaceSchema } },
    handler: async (request) =>
      shownGroupPlace(request, await requirePlace(store, request.group.id, request.params.id)),
  });

  api.patch('/groups/:groupId/places/:id', {
    config: FOR_FULL_KEYS,
    schema: {
      summary: 'Change a group’s place; a new version ends every agreement to it',
      params: groupItemParams,
      body: groupPlaceFields,
      response: { 200: groupPlaceSchema },
    },
    async handler(request) {
      const change = (before: Place): Place => buildGroupPlace(request.group.id, request.body, before);
      return shownGroupPlace(request, await editGroupPlace(platform, actorOf(request), request.params.id, change));
    },
  });

  api.delete('/groups/:groupId/places/:id', {
    config: FOR_FULL_KEYS,
    schema: { summary: 'Delete a group’s place; its check-ins stay', params: groupItemParams, response: noContent },
    handler: (request) => deleteGroupPlace(platform, actorOf(request), request.params.id),
  });
};
