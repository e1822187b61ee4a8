import { findUserByEmail } from '@sojourn/accounts';
import type { Platform } from '@sojourn/platform';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { HttpError } from '../http/errors.ts';
import { noContent } from '../http/schemas.ts';
import { countTry, limitingGuesses } from './attempts.ts';
import { callLibrary, passwordLibrary } from './library/call.ts';
import { openRoute } from './open-route.ts';
import { givenPassword, signIn } from './passwords.ts';
import { givenCode, givenEmail } from './schemas.ts';

/** The library takes a code as often as it is sent, so someone who had watched it being typed could follow. */
async function checkCode(
  platform: Platform,
  request: FastifyRequest,
  reply: FastifyReply,
  body: { code: string },
): Promise<void> {
  const { user, token } = await callLibrary<{ user: { id: string }; token?: string }>(
    platform,
    request,
    reply,
    (library, context) =>
      /^\d{6}$/.test(body.code)
        ? library.verifyTOTP({ ...context, body })
        : library.verifyBackupCode({ ...context, body }),
  );
  if (!token || (await countTry(platform, ['usesOfCode', user.id, body.code])) === 0) return;
  await (await (await passwordLibrary(platform)).$context).internalAdapter.deleteSession(token);
  throw new HttpError(401, 'That code has been used. Wait for the next one, and sign in again.');
}

export const signInRoutes: Routes = (api, platform) => {
  api.post('/auth/sign-in', {
    ...openRoute(platform),
    schema: {
      summary: 'Sign in with a password, for a session cookie',
      body: z.strictObject({ email: givenEmail, password: givenPassword }),
      response: { 200: z.object({ needsCode: z.boolean().describe('Send a code to `/auth/code` to finish.') }) },
    },
    handler(request, reply) {
      const { email, password } = request.body;
      return limitingGuesses(platform, { request, reply, email }, async () => {
        const user = await findUserByEmail(platform.store, email);
        return { needsCode: await signIn(platform, request, reply, { userId: user?.id, password }) };
      });
    },
  });

  api.post('/auth/code', {
    ...openRoute(platform),
    schema: {
      summary: 'Finish signing in with a two-factor code or a recovery code',
      body: z.strictObject({ code: givenCode }),
      response: noContent,
    },
    handler: (request, reply) =>
      limitingGuesses(platform, { request, reply }, () => checkCode(platform, request, reply, request.body)),
  });

  api.post('/auth/sign-out', {
    ...openRoute(platform),
    schema: { summary: 'End this session', response: noContent },
    async handler(request, reply) {
      await callLibrary(platform, request, reply, (library, context) => library.signOut(context));
    },
  });
};
