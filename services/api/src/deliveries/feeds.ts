import { readFeed } from '@sojourn/delivery';
import { hashSecret } from '@sojourn/runtime/tokens';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { id } from '../http/schemas.ts';

export const feedRoutes: Routes = (api, platform) => {
  api.get('/links/feeds/:userId/:id/:secret/check-ins.ics', {
    config: { access: 'anyone' },
    schema: {
      summary: 'Read an iCalendar feed',
      params: z.object({ userId: id, id, secret: id }),
      response: {
        200: { content: { 'text/calendar': { schema: z.string() } } },
        304: z.undefined().describe('Unchanged.'),
      },
    },
    async handler(request, reply) {
      const calendar = await readFeed(platform, request.params);
      const etag = `"${hashSecret(calendar)}"`;
      reply.header('etag', etag).header('cache-control', 'private, no-cache');
      if (request.headers['if-none-match']?.includes(etag)) return reply.code(304).send();
      return reply.type('text/calendar; charset=utf-8').send(calendar);
    },
  });
};
