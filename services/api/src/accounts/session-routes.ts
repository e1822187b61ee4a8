import { endSessions, sessions, sessionsOf } from '@sojourn/accounts';
import { isoTime } from '@sojourn/core/time';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { idParams, listOf, noContent, timeOut } from '../http/schemas.ts';

const tags = ['account'];

const sessionSchema = z
  .object({
    id: z.string(),
    current: z.boolean(),
    signedInAt: timeOut,
    lastUsedAt: timeOut.describe('Right to within a day.'),
    address: z.string().nullable(),
    userAgent: z.string().nullable(),
  })
  .meta({ id: 'Session' });

export const sessionRoutes: Routes = (api, platform) => {
  api.get(
    '/me/sessions',
    { schema: { summary: 'List the browsers that are signed in', tags, response: { 200: listOf(sessionSchema) } } },
    async ({ user, session }) => {
      const items = (await sessionsOf(platform, user.id)).map((found) => ({
        id: found.id,
        current: found.id === session?.id,
        signedInAt: isoTime(found.createdAt),
        lastUsedAt: isoTime(found.updatedAt),
        address: found.ipAddress || null,
        userAgent: found.userAgent || null,
      }));
      return { items };
    },
  );

  api.delete(
    '/me/sessions',
    { schema: { summary: 'End every session but this one', tags, response: noContent } },
    async ({ user, session }, reply) => {
      await endSessions(platform.store, user.id, { except: session?.id });
      return reply.code(204).send();
    },
  );

  api.delete(
    '/me/sessions/:id',
    { schema: { summary: 'End a session', tags, params: idParams, response: noContent } },
    async ({ user, params }, reply) => {
      await platform.store.require(sessions, user.id, params.id, 'session');
      await platform.store.remove(sessions, user.id, params.id);
      return reply.code(204).send();
    },
  );
};
