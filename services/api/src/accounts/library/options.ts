import { getUser } from '@sojourn/accounts';
import { DAY, SECOND } from '@sojourn/core/time';
import type { Platform } from '@sojourn/platform';
import { InputError } from '@sojourn/runtime/errors';
import type { BetterAuthOptions } from 'better-auth';
import { APIError, getOAuthState } from 'better-auth/api';
import { admit } from '../admission.ts';
import { type Admit, storeAdapter } from './adapter.ts';
import { COOKIE_PREFIX, PASSWORD_LENGTH } from './constants.ts';

const SESSION_MS = 30 * DAY;

/** The library creates users only for the provider. Its codes reach the sign-in page, which has words for them. */
const admitFromProvider: Admit = async (platform, { email, name }) => {
  const invitation = (await getOAuthState())?.invitation;
  try {
    return await admit(platform, { email, name: name.slice(0, 200) || undefined, invitation });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new APIError('FORBIDDEN', { code: error.field === 'email' ? 'email_refused' : 'not_invited' });
  }
};

export function libraryOptions(platform: Platform): Omit<BetterAuthOptions, 'plugins'> {
  const { config, vault, log, store } = platform;
  return {
    appName: 'Sojourn',
    baseURL: new URL(config.publicUrl).origin,
    basePath: '/api/v1/auth',
    secret: vault.keyFor('sign-in').toString('hex'),
    database: storeAdapter(platform, admitFromProvider),
    telemetry: { enabled: false },
    // Its own limiter counts in one process, and only by address.
    rateLimit: { enabled: false },
    // Only its words are kept: what comes with them may hold tokens.
    logger: { level: 'error', log: (_level, message) => log.warn(`Signing in: ${message}`) },
    onAPIError: { errorURL: `${config.publicUrl}/sign-in` },
    emailAndPassword: {
      enabled: true,
      disableSignUp: true,
      minPasswordLength: PASSWORD_LENGTH.min,
      maxPasswordLength: PASSWORD_LENGTH.max,
    },
    session: { expiresIn: SESSION_MS / SECOND, updateAge: DAY / SECOND },
    account: { updateAccountOnSignIn: false, accountLinking: { allowDifferentEmails: true } },
    // Maintenance removes what has expired.
    verification: { disableCleanup: true },
    advanced: { cookiePrefix: COOKIE_PREFIX, useSecureCookies: config.publicUrl.startsWith('https:') },
    databaseHooks: {
      session: {
        create: {
          async before({ userId }): Promise<void> {
            if ((await getUser(store, userId))?.suspended) throw new APIError('FORBIDDEN', { code: 'suspended' });
          },
        },
      },
    },
  };
}
