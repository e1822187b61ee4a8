import { isoTime } from '@sojourn/core/time';
import { GROUP_ROLES, groupsOf, type JoinedGroup, type Membership, memberName, membersOf } from '@sojourn/groups';
import { createGroup, renameGroup, setMemberRole, sharedPlaces } from '@sojourn/households';
import { deleteGroup, removeMember } from '@sojourn/privacy';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { label, listOf, noContent, timeOut } from '../http/schemas.ts';
import { actorOf, FOR_OWNERS, groupItemParams, groupParams } from './access.ts';

export const groupSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    createdAt: timeOut,
    role: z.enum(GROUP_ROLES).describe('Your role in it.'),
    joinedAt: timeOut.describe('When you joined it.'),
  })
  .meta({ id: 'Group' });

const memberSchema = z
  .object({
    id: z.string().describe('Their user id.'),
    name: z.string(),
    role: z.enum(GROUP_ROLES),
    joinedAt: timeOut,
    places: z.array(z.string()).describe('The ids of the group’s places that they have agreed to share.'),
  })
  .meta({ id: 'GroupMember' });

const named = z.strictObject({ name: label });

export function shownGroup({ group, membership }: JoinedGroup): z.infer<typeof groupSchema> {
  const { id, name, createdAt } = group;
  return { id, name, createdAt: isoTime(createdAt), role: membership.role, joinedAt: isoTime(membership.joinedAt) };
}

export const groupRoutes: Routes = (api, platform) => {
  api.get('/groups', {
    schema: { summary: 'List the groups that you are in', response: { 200: listOf(groupSchema) } },
    handler: async ({ user }) => ({ items: (await groupsOf(platform.store, user.id)).map(shownGroup) }),
  });

  api.post('/groups', {
    schema: { summary: 'Make a group, which you own', body: named, response: { 201: groupSchema } },
    handler: async ({ user, body }) => shownGroup(await createGroup(platform, user.id, body.name)),
  });

  api.get('/groups/:groupId', {
    config: { keyScope: 'read' },
    schema: { summary: 'Read a group', params: groupParams, response: { 200: groupSchema } },
    handler: async (request) => shownGroup(request),
  });

  api.patch('/groups/:groupId', {
    config: FOR_OWNERS,
    schema: { summary: 'Rename a group', params: groupParams, body: named, response: { 200: groupSchema } },
    async handler(request) {
      const group = await renameGroup(platform, actorOf(request), request.body.name);
      return shownGroup({ group, membership: request.membership });
    },
  });

  api.delete('/groups/:groupId', {
    config: FOR_OWNERS,
    schema: { summary: 'Delete a group, with all that it was told', params: groupParams, response: noContent },
    handler: (request) => deleteGroup(platform, actorOf(request)),
  });
};

export const memberRoutes: Routes = (api, platform) => {
  const { store } = platform;

  async function shown(groupId: string, { id, role, joinedAt }: Membership): Promise<z.infer<typeof memberSchema>> {
    const [name, shared] = await Promise.all([memberName(store, id), sharedPlaces(store, groupId, id)]);
    return { id, name, role, joinedAt: isoTime(joinedAt), places: shared.map((place) => place.id) };
  }

  api.get('/groups/:groupId/members', {
    schema: {
      summary: 'List the members, in the order in which they joined',
      params: groupParams,
      response: { 200: listOf(memberSchema) },
    },
    async handler({ group }) {
      const members = await membersOf(store, group.id);
      return { items: await Promise.all(members.map((member) => shown(group.id, member))) };
    },
  });

  api.patch('/groups/:groupId/members/:id', {
    config: FOR_OWNERS,
    schema: {
      summary: 'Make a member an owner, or an owner a plain member',
      params: groupItemParams,
      body: z.strictObject({ role: z.enum(GROUP_ROLES) }),
      response: { 200: memberSchema },
    },
    async handler(request) {
      const { group, params, body } = request;
      return shown(group.id, await setMemberRole(platform, actorOf(request), params.id, body.role));
    },
  });

  api.delete('/groups/:groupId/members/:id', {
    schema: {
      summary: 'Leave or, as an owner, remove someone; their check-ins go with them',
      params: groupItemParams,
      response: noContent,
    },
    handler: (request) => removeMember(platform, actorOf(request), request.params.id),
  });
};
