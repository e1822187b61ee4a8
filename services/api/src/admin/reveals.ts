import { isoTime } from '@sojourn/core/time';
import { listReveals } from '@sojourn/operations';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { pageQuery } from '../http/paging.ts';
import { listOf, timeOut } from '../http/schemas.ts';

const revealSchema = z
  .object({
    id: z.string(),
    at: timeOut,
    tool: z.string(),
    userId: z.string().nullable().describe('Whose they were. Null where that was everyone, or is not known.'),
    adminId: z.string().nullable().describe('Who asked. Null on the command line.'),
  })
  .meta({ id: 'Reveal' });

export const revealRoutes: Routes = (api, { store }) => {
  api.get('/admin/reveals', {
    config: { access: 'admin' },
    schema: {
      summary: 'When operators asked to see coordinates or place names, newest first',
      querystring: pageQuery.pick({ limit: true }),
      response: { 200: listOf(revealSchema) },
    },
    handler: async ({ query }) => ({
      items: (await listReveals(store, query.limit)).map(({ id, keptFrom, tool, userId = null, adminId = null }) => ({
        id,
        at: isoTime(keptFrom),
        tool,
        userId,
        adminId,
      })),
    }),
  });
};
