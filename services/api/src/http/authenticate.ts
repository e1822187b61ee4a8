import type { Platform } from '@sojourn/domain/platform';
import { userOfApiToken } from '@sojourn/domain/users/api-tokens';
import type { FastifyInstance } from 'fastify';
import { HttpError } from './errors.ts';

/** Closes every route unless it says otherwise, before any body is read. */
export function requireSignIn(api: FastifyInstance, { store }: Platform): void {
  api.decorateRequest('user');
  api.addHook('onRequest', async (request, reply) => {
    reply.header('cache-control', 'no-store');
    const { access } = request.routeOptions.config;
    if (access === 'anyone') return;
    const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
    const user = token && (await userOfApiToken(store, token));
    if (!user) throw new HttpError(401, 'Send an API token as "Authorization: Bearer TOKEN".');
    if (user.suspended) throw new HttpError(403, 'This account is suspended. Ask the operator why.');
    if (access === 'admin' && user.role !== 'admin') throw new HttpError(403, 'Only an administrator may do that.');
    request.user = user;
  });
}
