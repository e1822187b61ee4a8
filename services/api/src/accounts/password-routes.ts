import {
  createResetLink,
  endSessions,
  findUserByEmail,
  requireResetLink,
  signInSummary,
  spendResetLink,
  voidResetLinks,
} from '@sojourn/accounts';
import { isMailConfigured, sendSystemMail } from '@sojourn/delivery';
import { inTransaction, type Platform } from '@sojourn/platform';
import { ConflictError, InputError } from '@sojourn/runtime/errors';
import { z } from 'zod';
import { SESSION_ONLY } from '../description/security.ts';
import type { Routes } from '../http/api.ts';
import { networkOf } from '../http/proxies.ts';
import { noContent } from '../http/schemas.ts';
import { countTry, forgiveGuesses, requireTry } from './attempts.ts';
import { openRoute } from './open-route.ts';
import { confirmIdentity, givenPassword, newPassword, requireSession, setPassword } from './passwords.ts';
import { givenEmail, linkToken } from './schemas.ts';

async function mailResetLink(platform: Platform, email: string): Promise<void> {
  const user = await findUserByEmail(platform.store, email);
  if (!user || user.suspended || (await countTry(platform, ['resetMails', email])) > 0) return;
  const { link } = await createResetLink(platform, user.id, 'mail');
  await sendSystemMail(platform, {
    to: user.email,
    subject: 'Choose a new password for Sojourn',
    text: `Open this link within an hour to choose a new password:\n\n${link}\n\nIf you did not ask for it, do nothing: your password stays as it is.\n`,
  });
}

export const resetRoutes: Routes = (api, platform) => {
  api.post('/auth/forgot-password', {
    ...openRoute(platform),
    schema: {
      summary: 'Mail a reset link, if the address has an account',
      body: z.strictObject({ email: givenEmail }),
      response: noContent,
    },
    async handler(request, reply) {
      if (!isMailConfigured(platform))
        throw new ConflictError('This Sojourn sends no mail. Ask the operator for a reset link.');
      await requireTry(platform, reply, ['resetsAtAddress', networkOf(request.ip)]);
      // Not awaited: how long the reply takes must not tell whether the address is known.
      mailResetLink(platform, request.body.email).catch((err) =>
        platform.log.error({ err }, 'A reset link was not sent'),
      );
    },
  });

  api.post('/auth/reset-link', {
    ...openRoute(platform),
    schema: {
      summary: 'Check a reset link, without using it',
      body: z.strictObject({ token: linkToken }),
      response: { 200: z.object({ email: z.string() }) },
    },
    handler: async ({ body }) => ({ email: (await requireResetLink(platform, body.token)).email }),
  });

  api.post('/auth/reset-password', {
    ...openRoute(platform),
    schema: {
      summary: 'Set a password with a reset link, and end every session',
      body: z.strictObject({ token: linkToken, password: newPassword }),
      response: { 200: z.object({ email: z.string() }) },
    },
    async handler(request) {
      const email = await inTransaction(platform, async (transaction) => {
        const user = await spendResetLink(transaction, request.body.token);
        await setPassword(transaction, user.id, request.body.password);
        await endSessions(transaction.store, user.id);
        await forgiveGuesses(transaction, request, user.email);
        return user.email;
      });
      return { email };
    },
  });
};

export const passwordRoutes: Routes = (api, platform) => {
  api.put('/me/password', {
    schema: {
      summary: 'Change the password, and end every other session',
      security: SESSION_ONLY,
      body: z.strictObject({
        password: givenPassword.optional().describe('The present one, if there is one.'),
        newPassword,
      }),
      response: noContent,
    },
    async handler(request, reply) {
      const { user, body } = request;
      const session = requireSession(request);
      if (body.password === undefined && (await signInSummary(platform.store, user.id)).password) {
        throw new InputError('Give your present password.', { field: 'password' });
      }
      await confirmIdentity(platform, request, reply, body.password);
      await inTransaction(platform, async (transaction) => {
        await setPassword(transaction, user.id, body.newPassword);
        await endSessions(transaction.store, user.id, { except: session.id });
        await voidResetLinks(transaction.store, user.id);
      });
    },
  });
};
