import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import files from '@fastify/static';
import type { FastifyInstance } from 'fastify';
import { HttpError } from './http/errors.ts';

/** This file and the bundle that holds it both lie three folders below the package's root. */
const BUILT = fileURLToPath(new URL('../../../services/dashboard/dist', import.meta.url));
const NOT_A_PAGE = /^\/(api|assets|metrics|\.well-known)(\/|$)|^\/[^/]*\.\w+$/;

/** Serves the dashboard's files, and its one page at any path that could be one of its routes. */
export async function serveDashboard(app: FastifyInstance): Promise<void> {
  await app.register(files, { root: BUILT, serve: false, preCompressed: true });
  const isBuilt = existsSync(join(BUILT, 'index.html'));
  const hidden = { schema: { hide: true } };
  // Their names hold a hash of their content.
  app.get<{ Params: { file: string } }>('/assets/:file', hidden, ({ params }, reply) =>
    reply.header('vary', 'accept-encoding').sendFile(`assets/${params.file}`, { maxAge: '1y', immutable: true }),
  );
  app.get<{ Params: { file: string } }>('/:file(^[\\w-]+\\.\\w+$)', hidden, ({ params }, reply) =>
    reply.sendFile(params.file),
  );
  app.setNotFoundHandler(({ method, url }, reply) => {
    const [path = ''] = url.split('?');
    if (isBuilt && (method === 'GET' || method === 'HEAD') && !NOT_A_PAGE.test(path))
      return reply.sendFile('index.html');
    throw new HttpError(404, 'There is no such route. /api/v1/openapi.json lists them.');
  });
}
