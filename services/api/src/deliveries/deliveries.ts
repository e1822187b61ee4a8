import type { User } from '@sojourn/accounts';
import {
  actOnDelivery,
  DELIVERY_ACTIONS,
  DELIVERY_STATES,
  type Delivery,
  deliveries,
  deliveryKey,
  enqueue,
  fitsDailyCap,
  namesHiddenVenue,
  newDelivery,
  requireDestination,
  retryWaiting,
} from '@sojourn/delivery';
import { inTransaction } from '@sojourn/platform';
import { NotFoundError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import { PrivacyMask } from '@sojourn/tracking';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { HttpError } from '../http/errors.ts';
import { pageOf, pageQuery, readPage } from '../http/paging.ts';
import { id, idParams } from '../http/schemas.ts';
import { deliveryJson, deliverySchema } from './views.ts';

const TESTS_A_DAY = 100;

const filters = pageQuery.extend({
  destinationId: id.optional(),
  state: z.enum(DELIVERY_STATES).optional(),
  needsAttention: z
    .stringbool()
    .optional()
    .describe('Only those that are asking, unknown, failed, need reconnecting or are still to be taken down.'),
});

export const deliveryRecordRoutes: Routes = (api, platform) => {
  const { store } = platform;

  async function requireShown(user: User, deliveryId: string): Promise<Delivery> {
    const delivery = await store.require(deliveries, user.id, deliveryId, 'delivery');
    if (namesHiddenVenue(await PrivacyMask.load(store, user), delivery)) throw new NotFoundError('delivery');
    return delivery;
  }

  api.get('/deliveries', {
    schema: {
      summary: 'List deliveries, newest first',
      querystring: filters,
      response: { 200: pageOf(deliverySchema) },
    },
    async handler({ user, query: { destinationId, state, needsAttention, ...page } }) {
      const mask = await PrivacyMask.load(store, user);
      const orderBy = needsAttention ? 'attentionSince' : 'createdAt';
      const query = { ...page, where: { state, destinationId }, orderBy, descending: true } as const;
      const { items, next } = await readPage(store, deliveries, user.id, query, (one) => !namesHiddenVenue(mask, one));
      return { items: items.map(deliveryJson), next };
    },
  });

  api.get('/deliveries/:id', {
    schema: { summary: 'Read a delivery', params: idParams, response: { 200: deliverySchema } },
    handler: async ({ user, params }) => deliveryJson(await requireShown(user, params.id)),
  });

  api.post('/deliveries/:id/:action', {
    schema: {
      summary: 'Approve, resend, dismiss or undo a delivery',
      params: idParams.extend({ action: z.enum(DELIVERY_ACTIONS) }),
      response: { 200: deliverySchema },
    },
    async handler({ user, params }) {
      await requireShown(user, params.id);
      return deliveryJson(await actOnDelivery(platform, user.id, params.id, params.action));
    },
  });

  api.post('/destinations/:id/retry', {
    schema: {
      summary: 'Try now the deliveries that wait for a retry',
      params: idParams,
      response: { 200: z.object({ retried: z.number() }) },
    },
    async handler({ user, params }) {
      const destination = await requireDestination(store, user.id, params.id);
      return { retried: await retryWaiting(platform, user.id, destination.id) };
    },
  });

  api.post('/destinations/:id/test', {
    schema: {
      summary: 'Send a test',
      description: 'It posts nothing that other people can see. Read the delivery until it is no longer `waiting`.',
      params: idParams,
      response: { 202: deliverySchema },
    },
    async handler({ user, params }) {
      const destination = await requireDestination(store, user.id, params.id);
      const key = deliveryKey(user.id, '', 'test', destination.id, newId());
      const post = { event: 'test' as const, createdAt: platform.clock.now(), text: 'This is a test from Sojourn.' };
      const delivery = newDelivery(key, destination, post);
      await inTransaction(platform, async (transaction) => {
        if (!(await fitsDailyCap(transaction, user.id, { counter: 'tests', key, cap: TESTS_A_DAY }))) {
          throw new HttpError(429, `An account can send ${TESTS_A_DAY} tests a day.`);
        }
        await enqueue(transaction, user.id, delivery);
      });
      return deliveryJson(delivery);
    },
  });
};
