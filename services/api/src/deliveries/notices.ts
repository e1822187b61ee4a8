import { isoTime } from '@sojourn/core/time';
import { dismissNotice, NOTICE_KINDS, notices } from '@sojourn/delivery';
import { NotFoundError } from '@sojourn/runtime/errors';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { pageOf, pageQuery, readPage } from '../http/paging.ts';
import { idParams, noContent, timeOut } from '../http/schemas.ts';

const noticeSchema = z
  .object({
    id: z.string(),
    kind: z.enum(NOTICE_KINDS),
    text: z.string(),
    createdAt: timeOut,
    destinationId: z.string().nullable(),
    groupId: z.string().nullable().describe('The group that it tells of, which has any destination that it names.'),
  })
  .meta({ id: 'Notice' });

export const noticeRoutes: Routes = (api, { store }) => {
  api.get('/notices', {
    schema: {
      summary: 'List the notices not yet dismissed, newest first',
      querystring: pageQuery,
      response: { 200: pageOf(noticeSchema) },
    },
    async handler({ user, query }) {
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
          groupId: notice.groupId ?? null,
        })),
        next,
      };
    },
  });

  api.delete('/notices/:id', {
    schema: { summary: 'Dismiss a notice', params: idParams, response: noContent },
    async handler({ user, params }) {
      if (!(await dismissNotice(store, user.id, params.id))) throw new NotFoundError('notice');
    },
  });
};
