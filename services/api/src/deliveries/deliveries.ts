import {
  actOnDelivery,
  DELIVERY_ACTIONS,
  DELIVERY_STATES,
  type Delivery,
  type DestinationOwner,
  deliveries,
  deliveryKey,
  enqueue,
  fitsDailyCap,
  isGroup,
  namesHiddenVenue,
  newDelivery,
  retryWaiting,
  subjectOf,
} from '@sojourn/delivery';
import { inTransaction } from '@sojourn/platform';
import { NotFoundError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store';
import { PrivacyMask } from '@sojourn/tracking';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { HttpError } from '../http/errors.ts';
import { pageOf, pageQuery, readPage } from '../http/paging.ts';
import { id } from '../http/schemas.ts';
import { requireManaged, requireMayManage, type Scope } from './scope.ts';
import { deliveryJson, deliverySchema } from './views.ts';

const TESTS_A_DAY = 100;

const filters = pageQuery.extend({
  destinationId: id.optional(),
  state: z.enum(DELIVERY_STATES).optional(),
  needsAttention: z
    .stringbool()
    .optional()
    .describe('Only those that are asking, unknown, failed, need reconnecting or are still to be taken down.'),
  failing: z
    .stringbool()
    .optional()
    .describe('Only those that wait for a retry, have failed, are unknown or need reconnecting.'),
});

/** A user sees nothing that a private place hides, and a group's owner nothing of members from before they joined. */
async function shownTo(store: Store, owner: DestinationOwner): Promise<(delivery: Delivery) => boolean> {
  if (isGroup(owner)) {
    const { joinedAt = Number.POSITIVE_INFINITY } = owner.manager ?? {};
    return ({ post }) => {
      const subject = subjectOf(post);
      return subject?.isPerson || Math.min(subject?.beganAt ?? post.createdAt, post.createdAt) >= joinedAt;
    };
  }
  const mask = await PrivacyMask.load(store, owner);
  return (delivery) => !namesHiddenVenue(mask, delivery);
}

async function requireShown(store: Store, owner: DestinationOwner, deliveryId: string): Promise<Delivery> {
  const delivery = await store.require(deliveries, owner.id, deliveryId, 'delivery');
  if (!(await shownTo(store, owner))(delivery)) throw new NotFoundError('delivery');
  return delivery;
}

export function deliveryRecordRoutes({ prefix, params, configs, ownerOf }: Scope): Routes {
  const [itemParams, config] = [params.extend({ id }), configs.manage];
  return (api, platform) => {
    const { store } = platform;

    api.get(`${prefix}/deliveries`, {
      config: configs.read,
      schema: {
        summary: 'List deliveries, newest first',
        params,
        querystring: filters,
        response: { 200: pageOf(deliverySchema) },
      },
      async handler(request) {
        const owner = await ownerOf(store, request);
        const { destinationId, state, needsAttention, failing, ...page } = request.query;
        const orderBy = needsAttention ? 'attentionSince' : failing ? 'failingSince' : 'createdAt';
        const where = { state, destinationId, failingSince: needsAttention && failing ? { ne: null } : undefined };
        const query = { ...page, where, orderBy, descending: true } as const;
        const { items, next } = await readPage(store, deliveries, owner.id, query, await shownTo(store, owner));
        return { items: items.map(deliveryJson), next };
      },
    });

    api.get(`${prefix}/deliveries/:id`, {
      config: configs.read,
      schema: { summary: 'Read a delivery', params: itemParams, response: { 200: deliverySchema } },
      handler: async (request) =>
        deliveryJson(await requireShown(store, await ownerOf(store, request), request.params.id)),
    });

    api.post(`${prefix}/deliveries/:id/:action`, {
      config,
      schema: {
        summary: 'Approve, resend, dismiss or undo a delivery',
        params: itemParams.extend({ action: z.enum(DELIVERY_ACTIONS) }),
        response: { 200: deliverySchema },
      },
      async handler(request) {
        const owner = await ownerOf(store, request);
        requireMayManage(request, (await requireShown(store, owner, request.params.id)).destination.kind);
        return deliveryJson(await actOnDelivery(platform, owner.id, request.params.id, request.params.action));
      },
    });

    api.post(`${prefix}/destinations/:id/retry`, {
      config,
      schema: {
        summary: 'Try now the deliveries that wait for a retry',
        params: itemParams,
        response: { 200: z.object({ retried: z.number() }) },
      },
      async handler(request) {
        const owner = await ownerOf(store, request);
        const destination = await requireManaged(store, owner, request);
        return { retried: await retryWaiting(platform, owner.id, destination.id) };
      },
    });

    api.post(`${prefix}/destinations/:id/test`, {
      config,
      schema: {
        summary: 'Send a test',
        description: 'It posts nothing that other people can see. Read the delivery until it is no longer `waiting`.',
        params: itemParams,
        response: { 202: deliverySchema },
      },
      async handler(request) {
        const owner = await ownerOf(store, request);
        const destination = await requireManaged(store, owner, request);
        const key = deliveryKey(owner.id, '', 'test', destination.id, newId());
        const post = { event: 'test' as const, createdAt: platform.clock.now(), text: 'This is a test from Sojourn.' };
        const delivery = newDelivery(key, destination, post);
        await inTransaction(platform, async (transaction) => {
          if (!(await fitsDailyCap(transaction, request.user.id, { counter: 'tests', key, cap: TESTS_A_DAY }))) {
            throw new HttpError(429, `An account can send ${TESTS_A_DAY} tests a day.`);
          }
          await enqueue(transaction, owner.id, delivery);
        });
        return deliveryJson(delivery);
      },
    });
  };
}
