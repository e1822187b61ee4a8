import { isoTime } from '@sojourn/core/time';
import { dismissNotice, NOTICE_KINDS, notices } from '@sojourn/delivery';
import { NotFoundError } from '@sojourn/runtime/errors';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { pageOf, pageQuery, readPage } from '../http/paging.ts';
import { idParams, noContent, timeOut } from '../http/schemas.ts';

const tags = ['deliveries'];

const noticeSchema = z
  .object({
    id: z.string(),
    kind: z.enum(NOTICE_KINDS),
    text: z.string(),
    createdAt: timeOut,
    destinationId: z.string().nullable(),
  })
  .meta({ id: 'Notice' });

export const noticeRoutes: Routes = (api, { store }) => {
  api.get(
    '/notices',
    {
      schema: {
        tags,
        summary: 'List the notices not yet dismissed, newest first',
        querystring: pageQuery,
        response: { 200: pageOf(noticeSchema) },
      },
    },
    async ({ user, query }) => {
      const { items, next } = await readPage(store, notices, user.id, {
        ...query,
        where: { dismissed: null },
        orderBy: 'createdAt',
        descending: true,
      });
      return {
        items: items.map((notice) => ({
          ...notice,
          createdAt: isoTime(notice.createdAt),
          destinationId: notice.destinationId ?? null,
        })),
        next,
      };
    },
  );

  api.delete(
    '/notices/:id',
    { schema: { tags, summary: 'Dismiss a notice', params: idParams, response: noContent } },
    async ({ user, params }, reply) => {
      if (!(await dismissNotice(store, user.id, params.id))) throw new NotFoundError('notice');
      return reply.code(204).send();
    },
  );
};
