import type { Platform } from '@sojourn/platform';
import { InputError, UnavailableError } from '@sojourn/runtime/errors';
import { memoize } from '@sojourn/runtime/memoize';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { HttpError } from '../../http/errors.ts';
import { COOKIE_PREFIX } from './constants.ts';
import type { PasswordLibrary } from './passwords.ts';

export const SUSPENDED = 'This account is suspended. Ask the operator why.';

const wrongCode = (): Error => new InputError('That code is wrong.', { field: 'code' });
const startAgain = (): Error => new HttpError(401, 'That took too long, or too many tries. Sign in again.');

/** By the library's code. */
const REFUSALS: Record<string, () => Error> = {
  INVALID_EMAIL_OR_PASSWORD: () => new HttpError(401, 'The address or the password is wrong.'),
  INVALID_PASSWORD: () => new InputError('That is not your password.', { field: 'password' }),
  INVALID_CODE: wrongCode,
  INVALID_BACKUP_CODE: wrongCode,
  INVALID_TWO_FACTOR_COOKIE: startAgain,
  TOO_MANY_ATTEMPTS_REQUEST_NEW_CODE: startAgain,
  PROVIDER_NOT_FOUND: () => new HttpError(424, 'The sign-in provider cannot be reached. Try again shortly.'),
  suspended: () => new HttpError(403, SUSPENDED),
};

function translated(error: unknown): unknown {
  if (!(error instanceof Error) || error.name !== 'APIError') return error;
  const { statusCode, body } = error as Error & { statusCode: number; body?: { code?: string; cause?: unknown } };
  const cause = error.cause ?? body?.cause;
  if (cause instanceof UnavailableError) return cause;
  return REFUSALS[body?.code ?? '']?.() ?? (statusCode < 500 ? new HttpError(statusCode, error.message) : error);
}

/** Loaded on first need: it would add much to the start-up time and memory of a server that only phones use. */
export const passwordLibrary = memoize(async (platform: Platform) =>
  (await import('./passwords.ts')).createPasswordLibrary(platform),
);

export function hasSessionCookie({ headers }: FastifyRequest): boolean {
  return headers.cookie?.includes(`${COOKIE_PREFIX}.session_token=`) === true;
}

const PENDING_COOKIE = new RegExp(`${COOKIE_PREFIX}\\.two_factor=(2fa-[\\w-]+)\\.`);

/** Whose sign-in waits for a code. This grants nothing: the library checks the cookie's signature with the code. */
export async function pendingUserId(platform: Platform, { headers }: FastifyRequest): Promise<string | undefined> {
  const identifier = PENDING_COOKIE.exec(headers.cookie ?? '')?.[1];
  if (identifier === undefined) return undefined;
  const { internalAdapter } = await (await passwordLibrary(platform)).$context;
  return (await internalAdapter.findVerificationValue(identifier))?.value;
}

/** All that the library sees of a request. The address is the one that the trusted proxies vouch for. */
export function libraryHeaders({ headers, ip }: FastifyRequest): Headers {
  const agent = headers['user-agent']?.slice(0, 300) ?? '';
  return new Headers({ cookie: headers.cookie ?? '', 'user-agent': agent, 'x-forwarded-for': ip });
}

export function passCookies(headers: Headers | undefined, reply: FastifyReply): void {
  for (const cookie of headers?.getSetCookie() ?? []) reply.header('set-cookie', cookie);
}

type Answer<Result> = Promise<{ headers: Headers; response: Result }>;

/** Passes the library's cookies on to the browser, and puts its refusals in Sojourn's words. */
export async function relay<Result>(reply: FastifyReply, answer: Answer<Result>): Promise<Result> {
  try {
    const { headers, response } = await answer;
    passCookies(headers, reply);
    return response;
  } catch (error) {
    throw translated(error);
  }
}

export async function callLibrary<Result>(
  platform: Platform,
  request: FastifyRequest,
  reply: FastifyReply,
  call: (library: PasswordLibrary['api'], context: { headers: Headers; returnHeaders: true }) => Answer<Result>,
): Promise<Result> {
  const { api } = await passwordLibrary(platform);
  return relay(reply, call(api, { headers: libraryHeaders(request), returnHeaders: true }));
}
