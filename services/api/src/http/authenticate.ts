import { type Account, getAccount, userOfApiToken } from '@sojourn/accounts';
import { hasScope, identifyKey } from '@sojourn/applications';
import type { GroupKey } from '@sojourn/groups';
import type { Platform } from '@sojourn/platform';
import { NotFoundError } from '@sojourn/runtime/errors';
import { nextSlice } from '@sojourn/runtime/time-slices';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { callLibrary, hasSessionCookie, SUSPENDED } from '../accounts/library/call.ts';
import { refuseCrossSite } from './cross-site.ts';
import { HttpError } from './errors.ts';
import { requestLimiter } from './rate-limit.ts';

export interface BrowserSession {
  id: string;
  signedInAt: number;
}

declare module 'fastify' {
  interface FastifyRequest {
    /** Set where the user is known by a cookie, not by an API token. */
    session: BrowserSession | undefined;
    /** Set where the caller is a group's key. */
    key: GroupKey | undefined;
  }
}

interface Caller {
  user: Account;
  credential: string;
  session?: BrowserSession;
  key?: GroupKey;
}

function bearerToken({ headers }: FastifyRequest): string | undefined {
  return /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
}

/** Undefined unless the request has a group's key. It refuses one on any route that is not open to it. */
async function admitKey({ store }: Platform, request: FastifyRequest): Promise<Caller | undefined> {
  const holder = await identifyKey(store, bearerToken(request) ?? '');
  if (!holder) return undefined;
  const { key, group, maker } = holder;
  const { groupId } = request.params as { groupId?: string };
  const { keyScope } = request.routeOptions.config;
  if (groupId !== undefined && groupId !== group.id) throw new NotFoundError('group');
  if (groupId === undefined || !keyScope) throw new HttpError(403, 'A group’s key cannot do that. Use an API token.');
  if (!hasScope(key, keyScope)) throw new HttpError(403, `A key with the scope "${key.scope}" cannot do that.`);
  return { user: maker, credential: key.id, key };
}

/** An API token wins over a cookie, and never loads the authentication library. */
export async function identify(
  platform: Platform,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<Caller | undefined> {
  const token = bearerToken(request);
  if (token) {
    const user = await userOfApiToken(platform.store, token);
    return user && { user, credential: token };
  }
  if (!hasSessionCookie(request)) return undefined;
  refuseCrossSite(request, platform.config.publicUrl);
  const found = await callLibrary(platform, request, reply, (library, context) => library.getSession(context));
  const user = found && (await getAccount(platform.store, found.user.id));
  if (!found || !user) return undefined;
  const { id, createdAt } = found.session;
  return { user, credential: id, session: { id, signedInAt: createdAt.getTime() } };
}

/** Closes every route unless it says otherwise, before any body is read. */
export function requireSignIn(api: FastifyInstance, platform: Platform): void {
  const countRequest = requestLimiter(platform.config.env);
  api.decorateRequest('user');
  api.decorateRequest('session');
  api.decorateRequest('key');
  api.addHook('onRequest', async (request, reply) => {
    reply.header('cache-control', 'no-store');
    const { access } = request.routeOptions.config;
    if (access === 'anyone') return;
    const caller = (await admitKey(platform, request)) ?? (await identify(platform, request, reply));
    if (!caller) throw new HttpError(401, 'Sign in, or send an API token as "Authorization: Bearer TOKEN".');
    const { user, credential, session, key } = caller;
    countRequest(credential, reply);
    if (user.suspended) throw new HttpError(403, SUSPENDED);
    if (access === 'admin' && user.role !== 'admin') throw new HttpError(403, 'Only an administrator may do that.');
    request.user = user;
    request.session = session;
    request.key = key;
    // Hundreds of one user's requests at once would otherwise all be served before the next fix.
    await nextSlice(user.id);
  });
}
