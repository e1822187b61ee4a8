import { type Destination, type DestinationOwner, groupAsOwner, requireDestination } from '@sojourn/delivery';
import type { KindName } from '@sojourn/destinations/port';
import { ForbiddenError } from '@sojourn/runtime/errors';
import type { Store } from '@sojourn/store';
import type { FastifyContextConfig, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { FOR_FULL_KEYS, FOR_READING_KEYS, groupParams } from '../groups/access.ts';

type Caller = Pick<FastifyRequest, 'user' | 'group' | 'membership'>;

/** Whose destinations a set of routes serves. The same routes are added once for each scope. */
export interface Scope {
  prefix: string;
  params: z.ZodObject<Record<never, never>>;
  /** For routes that list destinations, that read deliveries, and that change either or read one destination. */
  configs: Record<'list' | 'read' | 'manage', FastifyContextConfig>;
  ownerOf(store: Store, caller: Caller): Promise<DestinationOwner>;
}

export const OWN: Scope = {
  prefix: '',
  params: z.object({}),
  configs: { list: {}, read: {}, manage: {} },
  ownerOf: async (_, { user }) => user,
};

export const OF_GROUP: Scope = {
  prefix: '/groups/:groupId',
  params: groupParams,
  configs: { list: { keyScope: 'full' }, read: FOR_READING_KEYS, manage: FOR_FULL_KEYS },
  ownerOf: async (store, { group, user, membership }) => {
    const { manager, ...owner } = await groupAsOwner(store, group, user.id);
    // A key joined when it was made.
    return { ...owner, manager: manager && { ...manager, joinedAt: Math.max(manager.joinedAt, membership.joinedAt) } };
  },
};

export function mayManage({ key }: Pick<FastifyRequest, 'key'>, kind: KindName): boolean {
  return !key || kind === 'webhook';
}

export function requireMayManage(caller: Pick<FastifyRequest, 'key'>, kind: KindName): void {
  if (!mayManage(caller, kind)) throw new ForbiddenError('A key can manage only webhooks.');
}

/** The destination that a route's `:id` names. */
export async function requireManaged(
  store: Store,
  owner: DestinationOwner,
  request: Pick<FastifyRequest, 'key'> & { params: { id: string } },
): Promise<Destination> {
  const destination = await requireDestination(store, owner.id, request.params.id);
  requireMayManage(request, destination.kind);
  return destination;
}
