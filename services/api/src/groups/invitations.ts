import { INVITATION_DAYS } from '@sojourn/accounts';
import { isoTime } from '@sojourn/core/time';
import { type GroupInvitation, memberName } from '@sojourn/groups';
import {
  inviteToGroup,
  joinGroup,
  mayCreateAccount,
  openGroupInvitations,
  requireGroupInvitation,
  revokeGroupInvitation,
} from '@sojourn/households';
import { finishCleanups } from '@sojourn/privacy';
import { z } from 'zod';
import { admitsNewUser } from '../accounts/admission.ts';
import { limitingCodeGuesses } from '../accounts/attempts.ts';
import { openRoute } from '../accounts/open-route.ts';
import type { Routes } from '../http/api.ts';
import { label, listOf, noContent, timeOut } from '../http/schemas.ts';
import { actorOf, FOR_OWNERS, groupItemParams, groupParams } from './access.ts';
import { groupSchema, shownGroup } from './groups.ts';

const invitationSchema = z
  .object({
    id: z.string(),
    name: z.string().nullable(),
    createsAccount: z.boolean().describe('It also lets someone sign up where that needs an invitation.'),
    invitedBy: z.string().describe('The name of the owner who made it.'),
    createdAt: timeOut,
    expiresAt: timeOut,
  })
  .meta({ id: 'GroupInvitation' });

const withCode = z.strictObject({
  code: z
    .string()
    .max(500)
    .describe('In any letter case, with or without spaces and dashes. The whole link works too.'),
});

export const groupInvitationRoutes: Routes = (api, platform) => {
  const { store } = platform;

  const shown = async (invitation: GroupInvitation): Promise<z.infer<typeof invitationSchema>> => ({
    id: invitation.id,
    name: invitation.name,
    createsAccount: await mayCreateAccount(store, invitation),
    invitedBy: await memberName(store, invitation.createdBy),
    createdAt: isoTime(invitation.createdAt),
    expiresAt: isoTime(invitation.expiresAt),
  });

  api.get('/groups/:groupId/invitations', {
    config: FOR_OWNERS,
    schema: {
      summary: 'List open invitations, newest first',
      params: groupParams,
      response: { 200: listOf(invitationSchema) },
    },
    handler: async ({ group }) => ({
      items: await Promise.all((await openGroupInvitations(platform, group.id)).map(shown)),
    }),
  });

  api.post('/groups/:groupId/invitations', {
    config: FOR_OWNERS,
    schema: {
      summary: 'Make a code and a link with which one person joins; they are shown only here',
      params: groupParams,
      body: z.strictObject({
        name: label.optional().describe('Whom it is for, to tell it apart in the list.'),
        days: z.int().min(1).max(INVITATION_DAYS.most).default(INVITATION_DAYS.usual),
        createsAccount: z.boolean().optional().describe('For administrators alone, for whom it is the default.'),
      }),
      response: { 201: invitationSchema.extend({ code: z.string(), link: z.string() }) },
    },
    async handler(request) {
      const { invitation, code, link } = await inviteToGroup(platform, actorOf(request), request.body);
      return { ...(await shown(invitation)), code, link };
    },
  });

  api.delete('/groups/:groupId/invitations/:id', {
    config: FOR_OWNERS,
    schema: { summary: 'Withdraw an invitation', params: groupItemParams, response: noContent },
    handler: (request) => revokeGroupInvitation(platform, actorOf(request), request.params.id),
  });

  api.post('/groups/preview', {
    ...openRoute(platform),
    schema: {
      summary: 'See what an invitation is to, without using it',
      body: withCode,
      response: {
        200: z.object({
          name: z.string().describe('The group’s.'),
          invitedBy: z.string(),
          expiresAt: timeOut,
          canSignUp: z.boolean().describe('Whether `/auth/sign-up` takes the code as its `invitation`.'),
        }),
      },
    },
    async handler(request, reply) {
      const { group, invitation } = await limitingCodeGuesses(platform, request, reply, () =>
        requireGroupInvitation(platform, request.body.code),
      );
      return { ...(await shown(invitation)), name: group.name, canSignUp: await admitsNewUser(platform, invitation) };
    },
  });

  api.post('/groups/join', {
    schema: { summary: 'Join a group; that shares nothing', body: withCode, response: { 200: groupSchema } },
    async handler(request, reply) {
      const { user, body } = request;
      // Someone who comes back starts afresh, even if a crash cut their leaving short.
      await finishCleanups(platform, user.id);
      return shownGroup(
        await limitingCodeGuesses(platform, request, reply, () => joinGroup(platform, user.id, body.code)),
      );
    },
  });
};
