import { type Group, type Membership, requireMember, requireOwner } from '@sojourn/groups';
import type { Actor } from '@sojourn/households';
import type { Platform } from '@sojourn/platform';
import { NotFoundError } from '@sojourn/runtime/errors';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { id } from '../http/schemas.ts';

declare module 'fastify' {
  interface FastifyRequest {
    /** Set on a route with a `:groupId`. */
    group: Group;
    /** The caller's part in that group. A key has its maker's, as if they had joined when it was made. */
    membership: Membership;
  }
}

export const groupParams = z.object({ groupId: id });
export const groupItemParams = groupParams.extend({ id });

/** The `config` of a route for the group's owners alone. */
export const FOR_OWNERS = { access: 'owner' } as const;

/** For owners, and for the group's keys that may read. */
export const FOR_READING_KEYS = { access: 'owner', keyScope: 'read' } as const;

/** For owners, and for the group's full keys. */
export const FOR_FULL_KEYS = { access: 'owner', keyScope: 'full' } as const;

export function actorOf({ group, user }: Pick<FastifyRequest, 'group' | 'user'>): Actor {
  return { groupId: group.id, userId: user.id };
}

/** Closes every route with a `:groupId` to outsiders, before any body is read. */
export function requireMembership(api: FastifyInstance, { store }: Platform): void {
  api.decorateRequest('group');
  api.decorateRequest('membership');
  api.addHook('onRequest', async (request) => {
    const { groupId } = request.params as { groupId?: string };
    const { access } = request.routeOptions.config;
    if (groupId === undefined || access === 'anyone') return;
    if (!id.safeParse(groupId).success) throw new NotFoundError('group');
    const { user, key } = request;
    const { group, membership } = await (key || access === 'owner' ? requireOwner : requireMember)(
      store,
      groupId,
      user.id,
    );
    request.group = group;
    request.membership = key ? { ...membership, joinedAt: key.createdAt } : membership;
  });
}
