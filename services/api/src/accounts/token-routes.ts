import { type ApiToken, apiTokens, createApiToken } from '@sojourn/accounts';
import { isoTime } from '@sojourn/core/time';
import { ConflictError } from '@sojourn/runtime/errors';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { idParams, label, listOf, noContent, timeOut } from '../http/schemas.ts';
import { confirmation, confirmIdentity } from './passwords.ts';

const MOST_TOKENS = 100;
const tokenSchema = z.object({ id: z.string(), name: z.string(), createdAt: timeOut }).meta({ id: 'ApiToken' });

function shown({ id, name, createdAt }: ApiToken): z.infer<typeof tokenSchema> {
  return { id, name, createdAt: isoTime(createdAt) };
}

export const tokenRoutes: Routes = (api, platform) => {
  const { store } = platform;

  api.get('/me/tokens', {
    schema: { summary: 'List API tokens', response: { 200: listOf(tokenSchema) } },
    handler: async ({ user }) => ({
      items: (await store.all(apiTokens, user.id)).sort((a, b) => b.createdAt - a.createdAt).map(shown),
    }),
  });

  api.post('/me/tokens', {
    schema: {
      summary: 'Create an API token',
      body: z.strictObject({ name: label, ...confirmation }),
      response: { 201: tokenSchema.extend({ token: z.string().describe('Shown only here.') }) },
    },
    async handler(request, reply) {
      const { user, body } = request;
      await confirmIdentity(platform, request, reply, body.password);
      if ((await store.count(apiTokens, user.id)) >= MOST_TOKENS) {
        throw new ConflictError(`An account can hold ${MOST_TOKENS} API tokens. Revoke some.`);
      }
      const created = await createApiToken(platform, user.id, body.name);
      return { ...shown(created), token: created.token };
    },
  });

  api.delete('/me/tokens/:id', {
    schema: { summary: 'Revoke an API token', params: idParams, response: noContent },
    async handler({ user, params }) {
      await store.require(apiTokens, user.id, params.id, 'API token');
      await store.remove(apiTokens, user.id, params.id);
    },
  });
};
