import { requireInvitation, SET_UP } from '@sojourn/accounts';
import { inTransaction } from '@sojourn/platform';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { networkOf } from '../http/proxies.ts';
import { label } from '../http/schemas.ts';
import { admit } from './admission.ts';
import { requireTry } from './attempts.ts';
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
    async handler({ body }) {
      const { id, value } = await requireInvitation(platform, body.invitation);
      return { email: value.email, setsUp: id === SET_UP };
    },
  });

  api.post('/auth/sign-up', {
    ...openRoute(platform),
    schema: {
      summary: 'Create an account, and sign in to it',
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
      if (details.invitation === undefined)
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
