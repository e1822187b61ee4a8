import { type DestinationOwner, groupAsOwner } from '@sojourn/delivery';
import type { Store } from '@sojourn/store';
import type { FastifyContextConfig, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { FOR_OWNERS, groupParams } from '../groups/access.ts';

type Caller = Pick<FastifyRequest, 'user' | 'group' | 'membership'>;

/** Whose destinations a set of routes serves. The same routes are added once for each scope. */
export interface Scope {
  prefix: string;
  params: z.ZodObject<Record<never, never>>;
  /** For every route but the list of destinations. */
  config: FastifyContextConfig;
  ownerOf(store: Store, caller: Caller): Promise<DestinationOwner>;
}

export const OWN: Scope = { prefix: '', params: z.object({}), config: {}, ownerOf: async (_, { user }) => user };

export const OF_GROUP: Scope = {
  prefix: '/groups/:groupId',
  params: groupParams,
  config: FOR_OWNERS,
  ownerOf: (store, { group, user }) => groupAsOwner(store, group, user.id),
};
