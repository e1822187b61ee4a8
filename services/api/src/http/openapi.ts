import swagger from '@fastify/swagger';
import type { FastifyInstance } from 'fastify';
import { jsonSchemaTransform, jsonSchemaTransformObject } from 'fastify-type-provider-zod';
import { problemSchema } from './errors.ts';

/** Serves the OpenAPI document of every route added after this call. */
export async function describeRoutes(app: FastifyInstance): Promise<void> {
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Sojourn', version: '1', description: 'Distances are metres, durations seconds, times ISO 8601.' },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    },
    transform: (document) => {
      const { schema = {}, route } = document;
      const response = { ...(schema.response as object | undefined), '4xx': problemSchema };
      const open = route.config?.access === 'anyone' && { security: [] };
      return jsonSchemaTransform({ ...document, schema: { ...schema, ...open, response } });
    },
    transformObject: jsonSchemaTransformObject,
  });
  app.get('/api/v1/openapi.json', { schema: { hide: true } }, () => app.swagger());
}
