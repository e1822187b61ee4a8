import { requireInvitation, SET_UP } from '@sojourn/domain/accounts/invitations';
import type { Platform } from '@sojourn/domain/platform';
import { findUserByEmail } from '@sojourn/domain/users/users';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { HttpError } from '../http/errors.ts';
import { networkOf } from '../http/proxies.ts';
import { label, noContent } from '../http/schemas.ts';
import { admit } from './admission.ts';
import { countTry, limitingGuesses, requireTry } from './attempts.ts';
import { aliasOf } from './library/alias.ts';
import { callLibrary, passwordLibrary } from './library/call.ts';
import { givenEmail, linkToken, openRoute } from './open-route.ts';
import { givenPassword, newPassword, setPassword } from './passwords.ts';
import { givenCode } from './two-factor-routes.ts';

const tags = ['sign-in'];

/** Says whether a two-factor code must follow. An unknown address takes as long as a wrong password. */
async function signIn(
  platform: Platform,
  request: FastifyRequest,
  reply: FastifyReply,
  { userId = 'nobody', password }: { userId?: string; password: string },
): Promise<boolean> {
  const body = { email: aliasOf(userId), password };
  const result = await callLibrary(platform, request, reply, (library, context) =>
    library.signInEmail({ ...context, body }),
  );
  return 'twoFactorRedirect' in result;
}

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
  api.post(
    '/auth/sign-in',
    {
      ...openRoute(platform),
      schema: {
        summary: 'Sign in with a password, for a session cookie',
        tags,
        body: z.strictObject({ email: givenEmail, password: givenPassword }),
        response: { 200: z.object({ needsCode: z.boolean().describe('Send a code to `/auth/code` to finish.') }) },
      },
    },
    (request, reply) => {
      const { email, password } = request.body;
      return limitingGuesses(platform, { request, reply, email }, async () => {
        const user = await findUserByEmail(platform.store, email);
        return { needsCode: await signIn(platform, request, reply, { userId: user?.id, password }) };
      });
    },
  );

  api.post(
    '/auth/code',
    {
      ...openRoute(platform),
      schema: {
        summary: 'Finish signing in with a two-factor code or a recovery code',
        tags,
        body: z.strictObject({ code: givenCode }),
        response: noContent,
      },
    },
    async (request, reply) => {
      await limitingGuesses(platform, { request, reply }, () => checkCode(platform, request, reply, request.body));
      return reply.code(204).send();
    },
  );

  api.post(
    '/auth/sign-out',
    { ...openRoute(platform), schema: { summary: 'End this session', tags, response: noContent } },
    async (request, reply) => {
      await callLibrary(platform, request, reply, (library, context) => library.signOut(context));
      return reply.code(204).send();
    },
  );
};

export const signUpRoutes: Routes = (api, platform) => {
  api.post(
    '/auth/invitation',
    {
      ...openRoute(platform),
      schema: {
        summary: 'Check an invitation or the set-up link, without using it',
        tags,
        body: z.strictObject({ invitation: linkToken }),
        response: { 200: z.object({ email: z.string().nullable(), setsUp: z.boolean() }) },
      },
    },
    async ({ body }) => {
      const { id, value } = await requireInvitation(platform, body.invitation);
      return { email: value.email, setsUp: id === SET_UP };
    },
  );

  api.post(
    '/auth/sign-up',
    {
      ...openRoute(platform),
      schema: {
        summary: 'Create an account, and sign in to it',
        tags,
        body: z.strictObject({
          email: givenEmail,
          name: label.optional(),
          password: newPassword,
          invitation: linkToken.optional(),
        }),
        response: { 201: z.object({ id: z.string() }) },
      },
    },
    async (request, reply) => {
      const { password, ...details } = request.body;
      if (details.invitation === undefined)
        await requireTry(platform, reply, ['signUpsAtAddress', networkOf(request.ip)]);
      const { id } = await admit(platform, details);
      await setPassword(platform, id, password);
      await signIn(platform, request, reply, { userId: id, password });
      return reply.code(201).send({ id });
    },
  );
};
