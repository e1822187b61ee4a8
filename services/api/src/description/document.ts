import { STATUS_CODES } from 'node:http';
import type { FastifyInstance } from 'fastify';
import { ERROR_REPLIES, errorsOf } from './errors.ts';
import type { ApiDocument, Operation, Operations } from './openapi.ts';
import { operationIdOf } from './operation-id.ts';
import { UPLOADS } from './uploads.ts';
import { WEBHOOKS } from './webhooks.ts';

const INFO = {
  title: 'Sojourn',
  version: '1',
  description:
    'Distances are metres, durations seconds, and times ISO 8601 with a zone. A paged list gives `items` and `next`: pass `next` as `cursor`. Replies and events may gain fields, and there may be new types of event.',
};

function mapValues<From, To>(record: Record<string, From>, map: (value: From, key: string) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}

function withIds(operations: Operations, idOf: (method: string, path: string) => string): Operations {
  return mapValues(operations, (methods, path) =>
    mapValues(methods, (operation, method) => ({ operationId: idOf(method, path), ...operation })),
  );
}

function withAllReplies(operation: Operation): Operation {
  const own = mapValues(operation.responses, (reply, status) =>
    'description' in reply && reply.description === 'Default Response'
      ? { ...reply, description: `${STATUS_CODES[status]}.` }
      : reply,
  );
  return { ...operation, responses: { ...errorsOf(operation), ...own } };
}

/** The app's routes, and what it does not serve itself: the collector's uploads and the injector's webhooks. */
export function describeApi(app: FastifyInstance, publicUrl: string): ApiDocument {
  const { openapi, paths, components } = app.swagger() as unknown as ApiDocument;
  const routes = mapValues(paths, (methods) => mapValues(methods, withAllReplies));
  return {
    openapi,
    info: INFO,
    // Paths are whole, as uploads do not lie under `/api/v1`.
    servers: [{ url: publicUrl }],
    paths: withIds({ ...routes, ...UPLOADS }, operationIdOf),
    webhooks: withIds(WEBHOOKS, (_, type) => operationIdOf('receive', type)),
    components: { ...components, responses: ERROR_REPLIES },
  };
}
