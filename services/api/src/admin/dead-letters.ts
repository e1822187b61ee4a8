import {
  type DeadLetterSummary,
  dropDeadLetter,
  eachDeadLetter,
  findDeadLetter,
  retryDeadLetter,
  revealDeadLetter,
  summaryOf,
} from '@sojourn/operations';
import type { StoreAndClock } from '@sojourn/platform';
import { QUEUE_NAMES } from '@sojourn/queue';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { pageOf, pageQuery } from '../http/paging.ts';
import { id, idParams, noContent, timeOut } from '../http/schemas.ts';

const letterSchema = z
  .object({
    id: z.string(),
    queue: z.enum(QUEUE_NAMES),
    userId: z.string().nullable(),
    failedAt: timeOut,
    expiresAt: timeOut,
    error: z.string(),
    fixes: z.number().describe('How many the message holds.'),
    retryable: z.boolean().describe('False for a user who keeps no history, whose message was not kept.'),
  })
  .meta({ id: 'DeadLetter' });

const config = { access: 'admin' } as const;
const one = { params: idParams };

async function readLetters(
  platform: StoreAndClock,
  { limit, cursor }: z.infer<typeof pageQuery>,
): Promise<{ items: DeadLetterSummary[]; next: string | null }> {
  const items: DeadLetterSummary[] = [];
  for await (const row of eachDeadLetter(platform, cursor)) {
    if (items.length === limit) return { items, next: items.at(-1)?.id ?? null };
    items.push(summaryOf(row));
  }
  return { items, next: null };
}

export const deadLetterRoutes: Routes = (api, platform) => {
  const { store } = platform;
  const list = {
    querystring: pageQuery.extend({ cursor: id.optional() }),
    response: { 200: pageOf(letterSchema) },
  };
  const message = z.object({ body: z.string().nullable() });

  api.get('/admin/dead-letters', {
    config,
    schema: { ...list, summary: 'Messages that kept failing' },
    handler: ({ query }) => readLetters(platform, query),
  });

  api.get('/admin/dead-letters/:id', {
    config,
    schema: { ...one, summary: 'One dead letter, without its message', response: { 200: letterSchema } },
    handler: async ({ params }) => summaryOf(await findDeadLetter(platform, params.id)),
  });

  api.post('/admin/dead-letters/:id/reveal', {
    config,
    schema: { ...one, summary: 'Show the message, and record the asking', response: { 200: message } },
    async handler({ params, user }) {
      const row = await findDeadLetter(platform, params.id);
      return { body: await revealDeadLetter(platform, row, { tool: 'dead-letters', adminId: user.id }) };
    },
  });

  api.post('/admin/dead-letters/:id/retry', {
    config,
    schema: { ...one, summary: 'Put the message back on its queue', response: noContent },
    handler: async ({ params }) => retryDeadLetter(platform, await findDeadLetter(platform, params.id)),
  });

  api.delete('/admin/dead-letters/:id', {
    config,
    schema: { ...one, summary: 'Drop a dead letter for good', response: noContent },
    handler: async ({ params }) => dropDeadLetter(store, await findDeadLetter(platform, params.id)),
  });
};
