import { SECOND } from '@sojourn/core/time';
import { oneAtATime } from '@sojourn/runtime/one-at-a-time';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { ownerOf } from './bodies.ts';
import { HttpError } from './errors.ts';
import { tooMany } from './rate-limit.ts';

/** A parsed body takes up to ten times its size. */
const MOST_BODY_BYTES_A_USER = 32 * 1024 * 1024;

/** Bounds the memory that one user's bodies hold while they arrive or wait. Files go to disk, and do not count. */
export function limitBodyMemory(api: FastifyInstance): void {
  const bytesByOwner = new Map<string, number>();
  const add = (owner: string, bytes: number): void => {
    const total = (bytesByOwner.get(owner) ?? 0) + bytes;
    if (total === 0) bytesByOwner.delete(owner);
    else bytesByOwner.set(owner, total);
  };
  api.addHook('preParsing', async (request, reply) => {
    const { bodyLimit, schema } = request.routeOptions;
    const { 'content-length': declared = 0, 'transfer-encoding': isChunked } = request.headers;
    const bytes = isChunked ? bodyLimit : Math.min(bodyLimit, Number(declared));
    if (!bytes || schema?.consumes || reply.raw.destroyed) return;
    const owner = ownerOf(request);
    if ((bytesByOwner.get(owner) ?? 0) + bytes > MOST_BODY_BYTES_A_USER)
      throw tooMany(reply, 'large requests at once', SECOND);
    add(owner, bytes);
    reply.raw.once('close', () => add(owner, -bytes));
  });
}

/** A user's requests to a costly route wait for each other, so that their memory does not add up. */
export function queueCostlyRequests(api: FastifyInstance): void {
  api.addHook('onRoute', (route) => {
    const { handler, url, config } = route;
    if (!config?.costly) return;
    route.handler = function (request, reply) {
      return oneAtATime(`${ownerOf(request)} ${url}`, () => {
        if (reply.raw.destroyed) throw new HttpError(408, 'The request was given up while it waited.');
        return handler.call(this, request, reply);
      });
    };
  });
}

/** Writes out a reply's `items` a slice at a time, as a list can run to megabytes. */
export function serializeListsInSlices(api: FastifyInstance): void {
  api.addHook('preSerialization', async (request, reply, payload: { items: unknown[] }) => {
    const schema = (request.routeOptions.schema?.response as Record<number, unknown> | undefined)?.[reply.statusCode];
    if (!(schema instanceof z.ZodObject && schema.shape.items instanceof z.ZodArray)) return payload;
    const { element } = schema.shape.items;
    const items = await mapInSlices(ownerOf(request), payload.items, (item) => JSON.stringify(z.encode(element, item)));
    const rest = JSON.stringify(schema.encode({ ...payload, items: [] }));
    reply.serializer(() => rest.replace('"items":[]', () => `"items":[${items}]`));
    return payload;
  });
}
