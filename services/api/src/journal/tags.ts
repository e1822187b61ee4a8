import { listTags } from '@sojourn/journal';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { listOf } from '../http/schemas.ts';

export const tagRoutes: Routes = (api, platform) => {
  api.get('/tags', {
    config: { costly: true },
    schema: {
      summary: 'List the tags of your places, venues and visits',
      response: { 200: listOf(z.object({ name: z.string() })) },
    },
    handler: async ({ user }) => ({ items: (await listTags(platform.store, user)).map((name) => ({ name })) }),
  });
};
