import { forgetUnvisitedVenues } from '@sojourn/checkins';
import { isoTime, isoTimeOrNull } from '@sojourn/core/time';
import { postedToSwarm } from '@sojourn/delivery';
import {
  addJob,
  canUndo,
  currentJob,
  type ImportJob,
  importJobs,
  listJobs,
  runJob,
  undoImport,
} from '@sojourn/journal';
import { ConflictError } from '@sojourn/runtime/errors';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { problemSchema } from '../http/errors.ts';
import { idParams, listOf, noContent, timeOut } from '../http/schemas.ts';
import { fileRequest, skippedSchema } from './schemas.ts';
import { ONE_AT_A_TIME, takeRawBodies, uploadsOf } from './uploads.ts';

const jobSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    status: z.enum(['running', 'done', 'failed']),
    progress: z.number().describe('From 0 to 1.'),
    startedAt: timeOut,
    updatedAt: timeOut,
    fixes: z.number().describe('How many have been read.'),
    fixesKept: z.number().describe('How many were added to history.'),
    from: timeOut.nullable().describe('The time of the first fix or check-in.'),
    to: timeOut.nullable(),
    visits: z.number().describe('Past visits added.'),
    stays: z.number().describe('Stays added.'),
    amended: z.number().describe('Visits that were there already, and gained their times or a note.'),
    canUndo: z.boolean(),
    skipped: skippedSchema,
    problem: problemSchema.nullable().describe('Why it failed. Its `field` is the option to send the file again with.'),
  })
  .meta({ id: 'Import' });

function jobJson(stored: ImportJob): z.infer<typeof jobSchema> {
  const { share, startedAt, updatedAt, from, to, problem, fixesKept = 0, amended = 0, ...job } = stored;
  const times = { startedAt: isoTime(startedAt), updatedAt: isoTime(updatedAt) };
  return {
    ...job,
    ...times,
    from: isoTimeOrNull(from),
    to: isoTimeOrNull(to),
    progress: share,
    fixesKept,
    amended,
    canUndo: canUndo(stored),
    problem: problem ?? null,
  };
}

export const historyImportRoutes: Routes = (api, platform) => {
  const { store } = platform;
  const uploads = uploadsOf(platform);
  const stopping = new AbortController();
  const running = new Set<Promise<unknown>>();
  takeRawBodies(api);
  api.addHook('onClose', async () => {
    stopping.abort();
    await Promise.all(running);
  });

  async function requireJob(userId: string, id: string): Promise<ImportJob> {
    const job = await store.require(importJobs, userId, id, 'import');
    return currentJob(job, platform.clock.now());
  }

  const summary = 'Import a file of location history as past visits, stays and tracks; nothing is delivered';
  api.post('/imports/history', {
    schema: { ...fileRequest, summary, response: { 202: jobSchema } },
    async handler(request) {
      const { user } = request;
      if ((await listJobs(platform, user.id)).some(({ status }) => status === 'running'))
        throw new ConflictError(ONE_AT_A_TIME);
      const upload = await uploads.receive(request, 'fixes');
      const job = await addJob(platform, user.id, upload.name).catch(async (error) => {
        await upload.release();
        throw error;
      });
      const file = { ...upload, readPosted: () => postedToSwarm(store, user.id) };
      const work = runJob(platform, user.id, job, file, stopping.signal).finally(() => running.delete(work));
      running.add(work);
      return jobJson(job);
    },
  });

  const list = listOf(jobSchema).extend({ maxBytes: z.number().describe('The largest file that can be sent.') });
  api.get('/imports', {
    schema: { summary: 'List imports of history, newest first', response: { 200: list } },
    handler: async ({ user }) => ({
      items: (await listJobs(platform, user.id)).map(jobJson),
      maxBytes: uploads.maxBytes,
    }),
  });

  api.get('/imports/:id', {
    schema: { summary: 'See how far an import has come', params: idParams, response: { 200: jobSchema } },
    handler: async ({ user, params }) => jobJson(await requireJob(user.id, params.id)),
  });

  api.post('/imports/:id/undo', {
    schema: {
      summary: 'Stop an import, and remove all that it added',
      params: idParams,
      response: noContent,
    },
    async handler({ user, params }) {
      await undoImport(platform, user.id, params.id);
      // The user may have moved one of its visits to a venue that no import added.
      await forgetUnvisitedVenues(platform, user.id);
    },
  });

  api.delete('/imports/:id', {
    schema: {
      summary: 'Stop and forget an import; what it added stays',
      params: idParams,
      response: noContent,
    },
    handler: async ({ user, params }) => store.remove(importJobs, user.id, (await requireJob(user.id, params.id)).id),
  });
};
