import { endSessions, sessions, sessionsOf } from '@sojourn/accounts';
import { isoTime } from '@sojourn/core/time';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { idParams, listOf, noContent, timeOut } from '../http/schemas.ts';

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
  api.get('/me/sessions', {
    schema: { summary: 'List the browsers that are signed in', response: { 200: listOf(sessionSchema) } },
    async handler({ user, session }) {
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
  });

  api.delete('/me/sessions', {
    schema: { summary: 'End every session but this one', response: noContent },
    handler: ({ user, session }) => endSessions(platform.store, user.id, { except: session?.id }),
  });

  api.delete('/me/sessions/:id', {
    schema: { summary: 'End a session', params: idParams, response: noContent },
    async handler({ user, params }) {
      await platform.store.require(sessions, user.id, params.id, 'session');
      await platform.store.remove(sessions, user.id, params.id);
    },
  });
};
