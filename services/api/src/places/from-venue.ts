import { makePlaceOfVenue } from '@sojourn/checkins';
import { placeFields } from '@sojourn/places';
import { buildPlace } from '@sojourn/places/build-place';
import { newId } from '@sojourn/runtime/tokens';
import type { Routes } from '../http/api.ts';
import { idParams } from '../http/schemas.ts';
import { checkMessage } from './message.ts';
import { placeSchema } from './schemas.ts';

export const placeFromVenueRoutes: Routes = (api, platform) => {
  api.post('/venues/:id/place', {
    schema: {
      summary: 'Replace one of your venues with a place, which takes over its visits and its Swarm venue',
      description: 'The place has the venue’s name, position and tags, unless others are given.',
      params: idParams,
      body: placeFields.nullish(),
      response: { 201: placeSchema },
    },
    async handler({ user, params, body }) {
      await checkMessage(user.id, body ?? {});
      return makePlaceOfVenue(platform, user.id, params.id, ({ name, lat, lon, tags }) =>
        buildPlace(newId(), { name, lat, lon, tags, ...body }),
      );
    },
  });
};
