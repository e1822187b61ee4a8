import { findUserByEmail } from '@sojourn/accounts';
import type { Platform } from '@sojourn/platform';
import { InputError } from '@sojourn/runtime/errors';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { HttpError } from '../http/errors.ts';
import { noContent } from '../http/schemas.ts';
import { countTry, hasRunOut, limitingGuesses } from './attempts.ts';
import { callLibrary, passwordLibrary, pendingUserId } from './library/call.ts';
import { openRoute } from './open-route.ts';
import { givenPassword, signIn } from './passwords.ts';
import { findRecoveryCode } from './recovery-codes.ts';
import { givenCode, givenEmail } from './schemas.ts';

type Verified = { user: { id: string }; token?: string };

/** The library takes a code as often as it is sent, so someone who had watched it being typed could follow. */
async function checkAppCode(
  platform: Platform,
  request: FastifyRequest,
  reply: FastifyReply,
  code: string,
): Promise<void> {
  // The library ends the pending sign-in as it takes a code, which would leave none for the next code to finish.
  const userId = await pendingUserId(platform, request);
  if (userId && (await hasRunOut(platform, ['usesOfCode', userId, code])))
    throw new InputError('That code has been used. Enter the next one that your app shows.', { field: 'code' });
  const { user, token } = await callLibrary<Verified>(platform, request, reply, (library, context) =>
    library.verifyTOTP({ ...context, body: { code } }),
  );
  // Two sign-ins may have sent it at once.
  if (!token || (await countTry(platform, ['usesOfCode', user.id, code])) === 0) return;
  await (await (await passwordLibrary(platform)).$context).internalAdapter.deleteSession(token);
  throw new HttpError(401, 'That code has been used. Wait for the next one, and sign in again.');
}

/** The library compares exactly, so it is given the stored code that was meant. */
async function checkRecoveryCode(
  platform: Platform,
  request: FastifyRequest,
  reply: FastifyReply,
  typed: string,
): Promise<void> {
  const userId = await pendingUserId(platform, request);
  await callLibrary(platform, request, reply, async (library, context) => {
    const codes = userId ? (await library.viewBackupCodes({ body: { userId } })).backupCodes : [];
    return library.verifyBackupCode({ ...context, body: { code: findRecoveryCode(codes, typed) ?? typed } });
  });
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
    handler(request, reply) {
      const { code } = request.body;
      const check = /^\d{6}$/.test(code) ? checkAppCode : checkRecoveryCode;
      return limitingGuesses(platform, { request, reply }, () => check(platform, request, reply, code));
    },
  });

  api.post('/auth/sign-out', {
    ...openRoute(platform),
    schema: { summary: 'End this session', response: noContent },
    async handler(request, reply) {
      await callLibrary(platform, request, reply, (library, context) => library.signOut(context));
    },
  });
};
