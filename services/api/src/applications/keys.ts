import { createKey, revokeKey } from '@sojourn/applications';
import { isoTime } from '@sojourn/core/time';
import { type GroupKey, groupKeys, KEY_SCOPES } from '@sojourn/groups';
import type { Store } from '@sojourn/store';
import { z } from 'zod';
import { actorOf, FOR_OWNERS, groupItemParams, groupParams } from '../groups/access.ts';
import type { Routes } from '../http/api.ts';
import { label, listOf, noContent, timeOut } from '../http/schemas.ts';

const scope = z.enum(KEY_SCOPES).describe('`read` changes nothing, and `fixes` only sends fixes.');

export const keySchema = z
  .object({
    id: z.string(),
    name: z.string(),
    scope,
    createdBy: z.string().describe('The user id of the owner who made it. It is revoked if they stop being one.'),
    createdAt: timeOut,
  })
  .meta({ id: 'GroupKey' });

function shownKey({ id, name, scope, createdBy, createdAt }: GroupKey): z.infer<typeof keySchema> {
  return { id, name, scope, createdBy, createdAt: isoTime(createdAt) };
}

export async function listKeys(store: Store, groupId: string): Promise<z.infer<typeof keySchema>[]> {
  return (await store.all(groupKeys, groupId)).sort((a, b) => a.createdAt - b.createdAt).map(shownKey);
}

export const keyRoutes: Routes = (api, platform) => {
  api.get('/groups/:groupId/keys', {
    config: FOR_OWNERS,
    schema: { summary: 'List the group’s keys', params: groupParams, response: { 200: listOf(keySchema) } },
    handler: async ({ group }) => ({ items: await listKeys(platform.store, group.id) }),
  });

  api.post('/groups/:groupId/keys', {
    config: FOR_OWNERS,
    schema: {
      summary: 'Make a key, which reaches this group and nothing else',
      params: groupParams,
      body: z.strictObject({ name: label, scope: scope.default('full') }),
      response: { 201: keySchema.extend({ key: z.string().describe('A Bearer token. It is shown only here.') }) },
    },
    async handler(request) {
      const created = await createKey(platform, actorOf(request), request.body);
      return { ...shownKey(created), key: created.token };
    },
  });

  api.delete('/groups/:groupId/keys/:id', {
    config: FOR_OWNERS,
    schema: { summary: 'Revoke a key', params: groupItemParams, response: noContent },
    handler: (request) => revokeKey(platform, actorOf(request), request.params.id),
  });
};
