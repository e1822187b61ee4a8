import { membersOf } from '@sojourn/groups';
import { sharedPlaces } from '@sojourn/households';
import { places } from '@sojourn/places';
import type { Routes } from '../http/api.ts';
import { listOf } from '../http/schemas.ts';
import { byName } from '../places/listing.ts';
import { groupParams } from './access.ts';
import { groupPlaceSchema, shownGroupPlace } from './place-fields.ts';

export const placesInUseRoutes: Routes = (api, { store }) => {
  api.get('/groups/:groupId/places-in-use', {
    schema: {
      summary: 'List the places that any member shares, that you follow, or where your agreement has lapsed',
      params: groupParams,
      response: { 200: listOf(groupPlaceSchema) },
    },
    async handler(request) {
      const { group, membership } = request;
      const members = await membersOf(store, group.id);
      const shared = await Promise.all(members.map((member) => sharedPlaces(store, group.id, member.id)));
      const ids = new Set([
        ...shared.flat().map(({ id }) => id),
        ...membership.follows.map(({ placeId }) => placeId),
        ...(membership.lapsed ?? []),
      ]);
      const keys = [...ids].map((id) => ({ owner: group.id, id }));
      const found = (await store.read(places, keys)).flatMap((row) => row?.value ?? []);
      return { items: found.sort(byName).map((place) => shownGroupPlace(request, place)) };
    },
  });
};
