import type { Invitation } from '@sojourn/accounts';
import { INVITATION_DAYS, invitationLink, invite, openInvitations, revokeInvitation } from '@sojourn/accounts';
import { isoTime } from '@sojourn/core/time';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { idParams, listOf, noContent, timeOut } from '../http/schemas.ts';
import { givenEmail, role } from './schemas.ts';

const config = { access: 'admin' } as const;

const invitationSchema = z
  .object({ id: z.string(), link: z.string(), email: z.string().nullable(), role, expiresAt: timeOut.nullable() })
  .meta({ id: 'Invitation' });

export const invitationRoutes: Routes = (api, platform) => {
  const shown = (invitation: Invitation): z.infer<typeof invitationSchema> => ({
    id: invitation.id,
    link: invitationLink(platform, invitation),
    email: invitation.email,
    role: invitation.role,
    expiresAt: invitation.expiresAt === null ? null : isoTime(invitation.expiresAt),
  });

  api.get('/admin/invitations', {
    config,
    schema: { summary: 'List open invitations', response: { 200: listOf(invitationSchema) } },
    handler: async () => ({ items: (await openInvitations(platform)).map(shown) }),
  });

  api.post('/admin/invitations', {
    config,
    schema: {
      summary: 'Make a link with which one person signs up',
      body: z.strictObject({
        email: givenEmail.optional().describe('The only address that may accept it.'),
        role: role.default('user'),
        days: z.int().min(1).max(INVITATION_DAYS.most).default(INVITATION_DAYS.usual),
      }),
      response: { 201: invitationSchema },
    },
    handler: async ({ user, body }) => shown(await invite(platform, { ...body, createdBy: user.id })),
  });

  api.delete('/admin/invitations/:id', {
    config,
    schema: { summary: 'Withdraw an invitation', params: idParams, response: noContent },
    handler: ({ params }) => revokeInvitation(platform.store, params.id),
  });
};
