import { externalPlaceId, placeIdOf } from '@sojourn/applications';
import { STALE_AFTER_MS } from '@sojourn/delivery';
import { groupCheckIns } from '@sojourn/groups';
import { places } from '@sojourn/places';
import { z } from 'zod';
import { FOR_READING_KEYS, groupParams } from '../groups/access.ts';
import { checkInJson, presenceSchema } from '../groups/checkins.ts';
import type { Routes } from '../http/api.ts';
import { pageOf, pageQuery, readPage } from '../http/paging.ts';
import { id } from '../http/schemas.ts';

const querystring = z
  .strictObject({ ...pageQuery.shape, placeId: id.optional(), externalId: externalPlaceId.optional() })
  .refine(({ placeId, externalId }) => !placeId !== !externalId, {
    path: ['placeId'],
    message: 'give either this or externalId',
  });

export const visitorRoutes: Routes = (api, { store, clock }) => {
  api.get('/groups/:groupId/visitors', {
    config: FOR_READING_KEYS,
    schema: {
      summary: "See which of a group's people are at a place, newest first",
      description:
        'Name the place by `placeId` or `externalId`. Each has checked in there, and has not been heard to leave.',
      params: groupParams,
      querystring,
      response: { 200: pageOf(presenceSchema) },
    },
    async handler({ group, query: { placeId, externalId, ...page } }) {
      const place = await store.require(places, group.id, placeId ?? placeIdOf(group.id, externalId ?? ''), 'place');
      const query = { ...page, where: { openAt: place.id }, orderBy: 'number', descending: true } as const;
      const { items, next } = await readPage(store, groupCheckIns, group.id, query);
      const shown = items.map(async (checkIn) => ({
        ...(await checkInJson(store, checkIn)),
        stale: clock.now() - checkIn.arrivedAt > STALE_AFTER_MS,
      }));
      return { items: await Promise.all(shown), next };
    },
  });
};
