import type { KeyScope } from '@sojourn/groups';
import type { FastifyContextConfig } from 'fastify';
import { COOKIE_PREFIX } from '../accounts/library/constants.ts';
import type { Security } from './openapi.ts';

const bearer = (description: string) => ({ type: 'http', scheme: 'bearer', description }) as const;

export const SECURITY_SCHEMES = {
  token: bearer(
    'A user’s API token, as `Authorization: Bearer TOKEN`. `admin` means an administrator’s, and `owner` that of one of the group’s owners.',
  ),
  session: {
    type: 'apiKey',
    in: 'cookie',
    name: `${COOKIE_PREFIX}.session_token`,
    description: 'The dashboard’s cookie, from signing in. Over HTTPS its name starts with `__Secure-`.',
  },
  groupKey: bearer(
    'A group’s key, as a Bearer token. It reaches that group alone, and its scope is `full`, `read` or `fixes`.',
  ),
  deviceToken: bearer('A device’s `token`, as a Bearer token. It only sends that device’s fixes.'),
  deviceLogin: { type: 'http', scheme: 'basic', description: 'A device’s `username` and `password`, as Basic.' },
} as const;

/** The `security` of a route that calls `requireSession`. */
export const SESSION_ONLY: Security = [{ session: [] }];

export function keySecurity(needed: KeyScope): Security {
  return [...new Set([needed, 'full'])].map((scope) => ({ groupKey: [scope] }));
}

/** Read from the same settings that open and close the route. */
export function securityOf({ access, keyScope }: FastifyContextConfig = {}): Security {
  if (access === 'anyone') return [];
  const roles = access ? [access] : [];
  return [{ token: roles }, { session: roles }, ...(keyScope ? keySecurity(keyScope) : [])];
}
