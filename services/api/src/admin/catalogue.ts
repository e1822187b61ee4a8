import { ConflictError } from '@sojourn/runtime/errors';
import { addLoad, failLoad, listLoads, loadJson, removeLoad } from '@sojourn/venues';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { idParams, label, listOf, noContent, timeOut } from '../http/schemas.ts';
import { fileRequest } from '../imports/schemas.ts';
import { takeRawBodies, uploadsOf } from '../imports/uploads.ts';
import { loadInProcess } from './catalogue-process.ts';

const config = { access: 'admin' } as const;
const querystring = z.strictObject({
  name: label.describe('Such as the file’s name. It replaces what was loaded under this name in the same area.'),
  credit: label.optional().describe('Shown with each venue of a CSV or GeoJSON file.'),
  encoding: fileRequest.querystring.shape.encoding,
});
const loadSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    status: z.enum(['loading', 'ready', 'failed']),
    progress: z.number().describe('From 0 to 1.'),
    startedAt: timeOut,
    venues: z.number().describe('How many the file lists. 0 until it is ready.'),
    credit: z.string().nullable(),
    skipped: z.array(z.object({ reason: z.string(), count: z.number(), first: z.string() })),
    replaced: z.array(z.string()).describe('The names of the files that it took the place of.'),
    problem: z.string().nullable().describe('Why it failed.'),
  })
  .meta({ id: 'CatalogueFile' });

export const catalogueRoutes: Routes = (api, platform) => {
  const { store, log } = platform;
  const uploads = uploadsOf(platform);
  const stopping = new AbortController();
  const running = new Set<Promise<unknown>>();
  takeRawBodies(api);
  api.addHook('onClose', async () => {
    stopping.abort();
    await Promise.all(running);
  });

  api.get('/admin/catalogue', {
    config,
    schema: {
      summary: 'List the files of venues in the catalogue, newest first',
      response: { 200: listOf(loadSchema).extend({ maxBytes: z.number().describe('The largest file to send.') }) },
    },
    handler: async () => ({ items: (await listLoads(platform)).map(loadJson), maxBytes: uploads.maxBytes }),
  });

  api.post('/admin/catalogue', {
    config,
    schema: {
      ...fileRequest,
      querystring,
      summary: 'Start loading an OpenStreetMap .osm.pbf, GeoJSON or CSV file of venues',
      response: { 202: loadSchema },
    },
    async handler({ raw, user, query: { name, ...options } }) {
      if ((await listLoads(platform)).some(({ status }) => status === 'loading')) {
        throw new ConflictError('Another file is being loaded. Wait for it to finish, or stop it.');
      }
      const { source, release } = await uploads.receiveFile(raw, 'catalogue');
      try {
        const load = await addLoad(platform, name);
        const work = loadInProcess(source.fd, { load, ...options }, platform.config.env, stopping.signal)
          // Where the process was killed, nobody has said how the load ended.
          .finally(() => failLoad(store, load.id))
          .catch((err) => log.error({ err }, 'A load of venues failed'))
          .finally(() => running.delete(work));
        running.add(work);
        log.info({ loadId: load.id, adminId: user.id }, 'An administrator began loading venues');
        return loadJson(load);
      } finally {
        await release();
      }
    },
  });

  api.delete('/admin/catalogue/:id', {
    config,
    schema: {
      summary: 'Take a file’s venues out of the catalogue, or stop loading it; no visit changes',
      params: idParams,
      response: noContent,
    },
    async handler({ user, params }) {
      await removeLoad(store, params.id);
      log.info({ loadId: params.id, adminId: user.id }, 'An administrator removed a file of venues');
    },
  });
};
