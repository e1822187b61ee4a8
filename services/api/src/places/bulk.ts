import { addNewPlaces, deleteVisitsAt, editPlaces } from '@sojourn/checkins';
import type { Place } from '@sojourn/core/geo';
import { TAG_LIMITS } from '@sojourn/core/geo';
import { visits } from '@sojourn/journal';
import { newPlaceFields, type PlaceFields, placeRules, requirePlace, tagList } from '@sojourn/places';
import { buildPlace } from '@sojourn/places/build-place';
import { InputError } from '@sojourn/runtime/errors';
import { allFinished } from '@sojourn/runtime/promises';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import { newId } from '@sojourn/runtime/tokens';
import { distinctTags, searchText } from '@sojourn/store';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { asItem, BULK_BODY, validated, validatorCompiler } from '../http/bodies.ts';
import { id, listOf, noContent } from '../http/schemas.ts';
import { checkMessage } from './message.ts';
import { placeSchema } from './schemas.ts';
import { shownPlaces } from './views.ts';

const MOST_AT_ONCE = 10_000;
const ids = z.array(id).min(1).max(MOST_AT_ONCE);
const uncheckedItems = z.strictObject({ items: z.array(z.unknown()).max(MOST_AT_ONCE) });

function buildItem(fields: PlaceFields, index: number): Place {
  return asItem(index, () => buildPlace(newId(), fields));
}

const sharedChange = placeRules.extend({
  addTags: tagList.optional().describe('Added to those that each place has.'),
  removeTags: tagList.optional(),
});

function changed(place: Place, { addTags = [], removeTags = [], ...rules }: z.infer<typeof sharedChange>): Place {
  const removed = new Set(removeTags.map(searchText));
  const kept = (rules.tags ?? place.tags ?? []).filter((tag) => !removed.has(searchText(tag)));
  const tags = distinctTags([...kept, ...addTags]);
  if (tags.length > TAG_LIMITS.count) {
    const field = 'change.addTags';
    throw new InputError(`${field}: would give "${place.name}" over ${TAG_LIMITS.count} tags`, { field });
  }
  return buildPlace(place.id, { ...rules, tags, ...(place.polygon && { radius: undefined }) }, place);
}

export const bulkRoutes: Routes = (api, platform) => {
  const requireAll = (userId: string, placeIds: string[]): Promise<Place[]> =>
    allFinished([...new Set(placeIds)].map((placeId) => requirePlace(platform.store, userId, placeId)));

  api.post('/places/add-many', {
    ...BULK_BODY,
    validatorCompiler: (route) => validatorCompiler({ ...route, schema: uncheckedItems }),
    schema: {
      summary: 'Add many places, leaving out those that are already there',
      body: z.strictObject({ items: z.array(newPlaceFields).max(MOST_AT_ONCE) }),
      response: { 201: listOf(placeSchema).extend({ alreadyThere: z.number() }) },
    },
    async handler({ user, body }) {
      const offered = await mapInSlices(user.id, body.items, (item, index) =>
        validated(newPlaceFields, item, 'items', ['items', index]),
      );
      for (const [index, item] of offered.entries()) await checkMessage(user.id, item, `items.${index}.message`);
      const items = await addNewPlaces(platform, user, await mapInSlices(user.id, offered, buildItem));
      return { items, alreadyThere: body.items.length - items.length };
    },
  });

  api.post('/places/change-many', {
    config: { costly: true },
    schema: {
      summary: 'Give many places the same rules or tags; a radius leaves polygons as they are',
      body: z.strictObject({ ids, change: sharedChange }),
      response: { 200: listOf(placeSchema) },
    },
    async handler({ user, body }) {
      await checkMessage(user.id, body.change, 'change.message');
      const items = await editPlaces(platform, user.id, body.ids, (place) => changed(place, body.change));
      return { items: await shownPlaces(platform.store, items) };
    },
  });

  api.post('/places/delete-many', {
    config: { costly: true },
    schema: { summary: 'Delete many places', body: z.strictObject({ ids }), response: noContent },
    async handler({ user, body }) {
      await editPlaces(platform, user.id, body.ids, () => null);
    },
  });

  api.post('/places/count-visits', {
    config: { costly: true },
    schema: {
      summary: 'Count the visits of every kind to some places',
      body: z.strictObject({ ids }),
      response: { 200: z.object({ visits: z.number() }) },
    },
    async handler({ user, body }) {
      await requireAll(user.id, body.ids);
      return { visits: await platform.store.count(visits, user.id, { placeId: { in: body.ids } }) };
    },
  });

  api.post('/places/erase-visits', {
    config: { costly: true },
    schema: {
      summary: 'Delete every visit to some places; the places stay',
      body: z.strictObject({
        ids,
        undo: z.boolean().default(false).describe('Also take down their posts, where a destination allows that.'),
      }),
      response: { 200: z.object({ visitsDeleted: z.number() }) },
    },
    async handler({ user, body }) {
      await requireAll(user.id, body.ids);
      return { visitsDeleted: await deleteVisitsAt(platform, user, body.ids, body) };
    },
  });
};
