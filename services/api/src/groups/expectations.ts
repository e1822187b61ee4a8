import { type Expectation, expectations, expectationsIn } from '@sojourn/groups';
import { addExpectation, changeExpectation, deleteExpectation } from '@sojourn/households';
import type { Platform } from '@sojourn/platform';
import { NotFoundError } from '@sojourn/runtime/errors';
import type { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { id, idParams, listOf, noContent } from '../http/schemas.ts';
import { groupItemParams, groupParams } from './access.ts';
import { expectationChange, expectationFields, expectationJson, expectationSchema } from './expectation-views.ts';

const listSchema = listOf(expectationSchema);

async function listJson(
  platform: Platform,
  found: Expectation[],
  callerId: string,
): Promise<z.infer<typeof listSchema>> {
  const sorted = found.toSorted((a, b) => a.by.localeCompare(b.by) || a.createdAt - b.createdAt);
  return { items: await Promise.all(sorted.map((one) => expectationJson(platform, one, callerId))) };
}

export const groupExpectationRoutes: Routes = (api, platform) => {
  const { store } = platform;

  async function requireIn(groupId: string, id: string): Promise<Expectation> {
    const found = (await expectationsIn(store, groupId)).find((one) => one.id === id);
    if (!found) throw new NotFoundError('expected arrival');
    return found;
  }

  api.get('/groups/:groupId/expectations', {
    schema: { summary: 'List a group’s expected arrivals', params: groupParams, response: { 200: listSchema } },
    handler: async ({ user, group }) => listJson(platform, await expectationsIn(store, group.id), user.id),
  });

  api.post('/groups/:groupId/expectations', {
    schema: {
      summary: 'Expect a member at a place; they are told, and you follow their arrivals there',
      params: groupParams,
      body: expectationFields.extend({ userId: id }),
      response: { 201: expectationSchema },
    },
    handler: async ({ user, group, body }) =>
      expectationJson(platform, await addExpectation(platform, user.id, { ...body, groupId: group.id }), user.id),
  });

  api.patch('/groups/:groupId/expectations/:id', {
    schema: {
      summary: 'Change an expected arrival, or skip it today',
      params: groupItemParams,
      body: expectationChange,
      response: { 200: expectationSchema },
    },
    async handler({ user, group, params, body }) {
      const found = await requireIn(group.id, params.id);
      return expectationJson(platform, await changeExpectation(platform, user.id, found, body), user.id);
    },
  });

  api.delete('/groups/:groupId/expectations/:id', {
    schema: { summary: 'Delete an expected arrival', params: groupItemParams, response: noContent },
    handler: async ({ user, group, params }) => deleteExpectation(store, user.id, await requireIn(group.id, params.id)),
  });
};

export const ownExpectationRoutes: Routes = (api, platform) => {
  const { store } = platform;

  api.get('/expectations', {
    schema: { summary: 'List where you are expected, by yourself and in each group', response: { 200: listSchema } },
    handler: async ({ user }) => listJson(platform, await store.all(expectations, user.id), user.id),
  });

  api.post('/expectations', {
    schema: {
      summary: 'Expect yourself at a place of your own; a miss is told on your channels',
      body: expectationFields,
      response: { 201: expectationSchema },
    },
    handler: async ({ user, body }) =>
      expectationJson(platform, await addExpectation(platform, user.id, { ...body, userId: user.id }), user.id),
  });

  api.patch('/expectations/:id', {
    schema: {
      summary: 'Change an arrival that is expected of you, or skip it today',
      params: idParams,
      body: expectationChange,
      response: { 200: expectationSchema },
    },
    async handler({ user, params, body }) {
      const changed = await changeExpectation(platform, user.id, { userId: user.id, id: params.id }, body);
      return expectationJson(platform, changed, user.id);
    },
  });

  api.delete('/expectations/:id', {
    schema: { summary: 'Delete an arrival that is expected of you', params: idParams, response: noContent },
    handler: ({ user, params }) => deleteExpectation(store, user.id, { userId: user.id, id: params.id }),
  });
};
