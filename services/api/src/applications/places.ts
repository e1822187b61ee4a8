import { deletePlaces, externalPlaceId, placeIdOf, putPlaces } from '@sojourn/applications';
import type { Place } from '@sojourn/core/geo';
import { deleteGroupPlace } from '@sojourn/households';
import { requirePlace } from '@sojourn/places';
import { InputError } from '@sojourn/runtime/errors';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import { z } from 'zod';
import { actorOf, FOR_FULL_KEYS, groupParams } from '../groups/access.ts';
import {
  buildGroupPlace,
  groupPlaceFields,
  groupPlaceSchema,
  peopleTag,
  shownGroupPlace,
} from '../groups/place-fields.ts';
import type { Routes } from '../http/api.ts';
import { asItem, BULK_BODY, validated, validatorCompiler } from '../http/bodies.ts';
import { noContent } from '../http/schemas.ts';

const MOST_AT_ONCE = 10_000;
const BULK = { ...BULK_BODY, config: { ...BULK_BODY.config, ...FOR_FULL_KEYS } };

const item = groupPlaceFields
  .required({ name: true })
  .extend({ externalId: externalPlaceId })
  .meta({ id: 'ListedPlace' });
const list = z.strictObject({
  items: z.array(item).max(MOST_AT_ONCE),
  peopleTag: peopleTag.nullable().optional().describe('For each item that has no `peopleTag` of its own, nor null.'),
});
const uncheckedList = list.extend({ items: z.array(z.unknown()).max(MOST_AT_ONCE) });
const externalParams = groupParams.extend({ externalId: externalPlaceId });

/** Checks every item, a slice at a time. A refusal gives the item's position and its `externalId`. */
function buildItems(owner: string, groupId: string, body: z.infer<typeof uncheckedList>): Promise<Place[]> {
  const positions = new Map<string, number>();
  return mapInSlices(owner, body.items, (offered, index) => {
    try {
      const fields = validated(item, offered, 'items', ['items', index]);
      return asItem(index, () => {
        const first = positions.get(fields.externalId);
        if (first !== undefined)
          throw new InputError(`externalId: repeats that of items.${first}`, { field: 'externalId' });
        positions.set(fields.externalId, index);
        return buildGroupPlace(groupId, { peopleTag: body.peopleTag, ...fields });
      });
    } catch (error) {
      const { data: id } = externalPlaceId.safeParse((offered as { externalId?: unknown } | null)?.externalId);
      if (!(error instanceof InputError) || id === undefined) throw error;
      throw new InputError(`${error.message} (externalId ${JSON.stringify(id)})`, { field: error.field });
    }
  });
}

export const placeListRoutes: Routes = (api, platform) => {
  api.put('/groups/:groupId/places', {
    ...BULK,
    validatorCompiler: (route) =>
      validatorCompiler({ ...route, schema: route.httpPart === 'body' ? uncheckedList : groupParams }),
    schema: {
      summary: 'Add or replace many of the group’s places, each by its externalId',
      params: groupParams,
      body: list,
      response: { 200: z.object({ added: z.number(), replaced: z.number(), unchanged: z.number() }) },
    },
    async handler(request) {
      const items = await buildItems(request.user.id, request.group.id, request.body);
      return putPlaces(platform, actorOf(request), items);
    },
  });

  api.post('/groups/:groupId/places/delete-many', {
    ...BULK,
    schema: {
      summary: 'Delete many of the group’s places by externalId, passing over any that it lacks',
      params: groupParams,
      body: z.strictObject({ externalIds: z.array(externalPlaceId).max(MOST_AT_ONCE) }),
      response: { 200: z.object({ deleted: z.number() }) },
    },
    handler: async (request) => ({ deleted: await deletePlaces(platform, actorOf(request), request.body.externalIds) }),
  });

  api.get('/groups/:groupId/places/external/:externalId', {
    config: { keyScope: 'read' },
    schema: {
      summary: 'Read a group’s place by its externalId',
      params: externalParams,
      response: { 200: groupPlaceSchema },
    },
    async handler(request) {
      const { group, params } = request;
      return shownGroupPlace(
        request,
        await requirePlace(platform.store, group.id, placeIdOf(group.id, params.externalId)),
      );
    },
  });

  api.delete('/groups/:groupId/places/external/:externalId', {
    config: FOR_FULL_KEYS,
    schema: {
      summary: 'Delete a group’s place by its externalId; its check-ins stay',
      params: externalParams,
      response: noContent,
    },
    handler: (request) =>
      deleteGroupPlace(platform, actorOf(request), placeIdOf(request.group.id, request.params.externalId)),
  });
};
