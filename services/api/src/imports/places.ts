import { addNewPlaces } from '@sojourn/checkins';
import { type CheckedPlaces, checkPlaces, readContents } from '@sojourn/journal';
import type { Clock } from '@sojourn/runtime/clock';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { listOf } from '../http/schemas.ts';
import { placeSchema } from '../places/schemas.ts';
import { fileRequest, skippedSchema } from './schemas.ts';
import { takeRawBodies, type Upload, uploadsOf } from './uploads.ts';

const draftSchema = placeSchema.omit({ id: true }).meta({ id: 'PlaceDraft' });

async function readPlaces(clock: Clock, userId: string, upload: Upload): Promise<CheckedPlaces> {
  try {
    return await checkPlaces(userId, upload.name, await readContents(upload, clock.now()));
  } finally {
    await upload.release();
  }
}

export const placeImportRoutes: Routes = (api, platform) => {
  const uploads = uploadsOf(platform);
  takeRawBodies(api);

  api.post(
    '/imports/places/preview',
    {
      schema: {
        ...fileRequest,
        summary: 'Read the places in a file and add none; `/places/add-many` takes the chosen ones as they are',
        response: { 200: listOf(draftSchema).extend({ skipped: skippedSchema }) },
      },
    },
    async (request) => {
      const { places, skipped } = await readPlaces(
        platform.clock,
        request.user.id,
        await uploads.receive(request, 'places'),
      );
      return { items: places, skipped };
    },
  );

  api.post(
    '/imports/places',
    {
      schema: {
        ...fileRequest,
        summary: 'Add the places in a file, leaving out those that are already there',
        response: { 201: listOf(placeSchema).extend({ alreadyThere: z.number(), skipped: skippedSchema }) },
      },
    },
    async (request, reply) => {
      const { places, skipped } = await readPlaces(
        platform.clock,
        request.user.id,
        await uploads.receive(request, 'places'),
      );
      const items = await addNewPlaces(platform, request.user, places);
      return reply.code(201).send({ items, alreadyThere: places.length - items.length, skipped });
    },
  );
};
