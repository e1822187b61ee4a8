import { addNewPlaces } from '@sojourn/checkins';
import { type CheckedPlaces, checkPlaces, readContents } from '@sojourn/journal';
import type { Platform } from '@sojourn/platform';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { listOf } from '../http/schemas.ts';
import { placeSchema } from '../places/schemas.ts';
import { fileRequest, skippedSchema } from './schemas.ts';
import { takeRawBodies, type UploadRequest, uploadsOf } from './uploads.ts';

const draftSchema = placeSchema.omit({ id: true }).meta({ id: 'PlaceDraft' });

async function readPlaces(platform: Platform, request: UploadRequest): Promise<CheckedPlaces> {
  const upload = await uploadsOf(platform).receive(request, 'places');
  try {
    return await checkPlaces(request.user.id, upload.name, await readContents(upload, platform.clock.now()));
  } finally {
    await upload.release();
  }
}

export const placeImportRoutes: Routes = (api, platform) => {
  takeRawBodies(api);

  api.post('/imports/places/preview', {
    schema: {
      ...fileRequest,
      summary: 'Read the places in a file and add none; `/places/add-many` takes the chosen ones as they are',
      response: { 200: listOf(draftSchema).extend({ skipped: skippedSchema }) },
    },
    async handler(request) {
      const { places, skipped } = await readPlaces(platform, request);
      return { items: places, skipped };
    },
  });

  api.post('/imports/places', {
    schema: {
      ...fileRequest,
      summary: 'Add the places in a file, leaving out those that are already there',
      response: { 201: listOf(placeSchema).extend({ alreadyThere: z.number(), skipped: skippedSchema }) },
    },
    async handler(request) {
      const { places, skipped } = await readPlaces(platform, request);
      const items = await addNewPlaces(platform, request.user, places);
      return { items, alreadyThere: places.length - items.length, skipped };
    },
  });
};
