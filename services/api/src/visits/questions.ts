import { answerQuestion } from '@sojourn/checkins';
import { visits } from '@sojourn/journal';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { idParams, listOf } from '../http/schemas.ts';
import { note, venueChoice } from './schemas.ts';
import { confirmedJson, confirmedSchema } from './venues.ts';
import { visitSchema, withDeliveries } from './views.ts';

const MOST_QUESTIONS = 200;

export const questionRoutes: Routes = (api, platform) => {
  api.get('/questions', {
    schema: { summary: 'List the visits that wait for a yes', response: { 200: listOf(visitSchema) } },
    async handler({ user }) {
      const open = { where: { dueAt: { gte: platform.clock.now() } }, descending: true, limit: MOST_QUESTIONS };
      const asking = await platform.store.values(visits, user.id, { ...open, orderBy: 'dueAt' });
      return { items: await withDeliveries(platform, user.id, asking) };
    },
  });

  api.post('/questions/:id/answer', {
    schema: {
      summary: 'Answer yes, which checks in, or no. A yes also confirms an automatic check-in at a venue',
      params: idParams,
      body: z.strictObject({ yes: z.boolean(), venue: venueChoice.optional(), note }),
      response: { 200: confirmedSchema },
    },
    handler: async ({ user, params, body }) =>
      confirmedJson(platform, user, await answerQuestion(platform, user.id, params.id, body)),
  });
};
