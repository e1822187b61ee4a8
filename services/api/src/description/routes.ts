import swagger from '@fastify/swagger';
import type { Config } from '@sojourn/runtime/config';
import { memoize } from '@sojourn/runtime/memoize';
import type { FastifyInstance } from 'fastify';
import { jsonSchemaTransform, jsonSchemaTransformObject } from 'fastify-type-provider-zod';
import { SECURITY_SCHEMES, securityOf } from './security.ts';

/** Describes every route added after this call. The document and its page are made when they are first asked for. */
export async function describeRoutes(app: FastifyInstance, { publicUrl }: Config): Promise<void> {
  await app.register(swagger, {
    openapi: { openapi: '3.1.0', components: { securitySchemes: SECURITY_SCHEMES } },
    transform: (document) =>
      jsonSchemaTransform({ ...document, schema: { security: securityOf(document.route.config), ...document.schema } }),
    transformObject: jsonSchemaTransformObject,
  });
  const documentOf = memoize(async (api: FastifyInstance) =>
    (await import('./document.ts')).describeApi(api, publicUrl),
  );
  const pageOf = memoize(async (api: FastifyInstance) =>
    (await import('./page.ts')).referencePage(await documentOf(api)),
  );
  const hidden = { schema: { hide: true } };
  app.get('/api/v1/openapi.json', hidden, () => documentOf(app));
  app.get('/api/v1/reference', hidden, async (_, reply) =>
    reply.type('text/html; charset=utf-8').send(await pageOf(app)),
  );
}
