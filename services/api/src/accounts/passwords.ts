import { savePasswordHash } from '@sojourn/accounts';
import { MINUTE } from '@sojourn/core/time';
import type { InTransaction, Platform } from '@sojourn/platform';
import { InputError } from '@sojourn/runtime/errors';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { BrowserSession } from '../http/authenticate.ts';
import { HttpError } from '../http/errors.ts';
import { limitingGuesses } from './attempts.ts';
import { aliasOf } from './library/alias.ts';
import { callLibrary } from './library/call.ts';
import { PASSWORD_LENGTH } from './library/constants.ts';

export const FRESH_MS = 10 * MINUTE;

export const givenPassword = z.string().min(1, 'must not be empty').max(PASSWORD_LENGTH.max);
export const newPassword = z
  .string()
  .min(PASSWORD_LENGTH.min, `must have ${PASSWORD_LENGTH.min} or more characters`)
  .max(PASSWORD_LENGTH.max);
export const confirmation = {
  password: givenPassword.optional().describe('A browser needs it, unless it signed in within the last ten minutes.'),
};

/** Joins the caller's transaction. Check the caller's right first, as hashing is slow on purpose. */
export async function setPassword(transaction: InTransaction, userId: string, text: string): Promise<void> {
  const { hashPassword } = await import('better-auth/crypto');
  await savePasswordHash(transaction, userId, await hashPassword(text));
}

/** Says whether a two-factor code must follow. An unknown address takes as long as a wrong password. */
export async function signIn(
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

/** A leaked API token must not be enough to change how the account is signed in to. */
export function requireSession({ session }: FastifyRequest): BrowserSession {
  if (!session) throw new HttpError(403, 'Sign in to the dashboard to do that. An API token is not enough.');
  return session;
}

/** Before a step that someone at an unattended browser must not take. An API token needs no more. */
export async function confirmIdentity(
  platform: Platform,
  request: FastifyRequest,
  reply: FastifyReply,
  password: string | undefined,
): Promise<void> {
  const { session, user } = request;
  if (!session) return;
  if (password === undefined) {
    if (session.signedInAt > platform.clock.now() - FRESH_MS) return;
    throw new InputError('Confirm with your password, or sign in again.', { field: 'password' });
  }
  await limitingGuesses(platform, { request, reply, email: user.email }, () =>
    callLibrary(platform, request, reply, (library, context) =>
      library.verifyPassword({ ...context, body: { password } }),
    ),
  );
}
