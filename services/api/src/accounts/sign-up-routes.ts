import { requireInvitation, SET_UP } from '@sojourn/accounts';
import { inTransaction } from '@sojourn/platform';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { networkOf } from '../http/proxies.ts';
import { label } from '../http/schemas.ts';
import { admit, isGroupCode, requireAdmittingCode } from './admission.ts';
import { limitingCodeGuesses, requireTry } from './attempts.ts';
import { openRoute } from './open-route.ts';
import { newPassword, setPassword, signIn } from './passwords.ts';
import { givenEmail, linkToken } from './schemas.ts';

export const signUpRoutes: Routes = (api, platform) => {
  api.post('/auth/invitation', {
    ...openRoute(platform),
    schema: {
      summary: 'Check an invitation or the set-up link, without using it',
      body: z.strictObject({ invitation: linkToken }),
      response: { 200: z.object({ email: z.string().nullable(), setsUp: z.boolean() }) },
    },
    async handler(request, reply) {
      const { invitation } = request.body;
      if (isGroupCode(invitation)) {
        await limitingCodeGuesses(platform, request, reply, () => requireAdmittingCode(platform, invitation));
        return { email: null, setsUp: false };
      }
      const { id, value } = await requireInvitation(platform, invitation);
      return { email: value.email, setsUp: id === SET_UP };
    },
  });

  api.post('/auth/sign-up', {
    ...openRoute(platform),
    schema: {
      summary: 'Create an account, and sign in to it; with a group’s code, also join that group',
      body: z.strictObject({
        email: givenEmail,
        name: label.optional(),
        password: newPassword,
        invitation: linkToken.optional(),
      }),
      response: { 201: z.object({ id: z.string() }) },
    },
    async handler(request, reply) {
      const { password, ...details } = request.body;
      // Anyone can make a group's codes, and they can be guessed at.
      if (details.invitation === undefined || isGroupCode(details.invitation))
        await requireTry(platform, reply, ['signUpsAtAddress', networkOf(request.ip)]);
      const id = await inTransaction(platform, async (transaction) => {
        const user = await admit(transaction, details);
        await setPassword(transaction, user.id, password);
        return user.id;
      });
      await signIn(platform, request, reply, { userId: id, password });
      return { id };
    },
  });
};
