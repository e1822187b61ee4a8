import { OIDC, unlinkIdentity } from '@sojourn/accounts';
import type { Platform } from '@sojourn/platform';
import { NotFoundError } from '@sojourn/runtime/errors';
import { memoize } from '@sojourn/runtime/memoize';
import { z } from 'zod';
import { SESSION_ONLY } from '../description/security.ts';
import type { Routes } from '../http/api.ts';
import { networkOf } from '../http/proxies.ts';
import { noContent } from '../http/schemas.ts';
import { isGroupCode } from './admission.ts';
import { requireTry } from './attempts.ts';
import { libraryHeaders, passCookies, relay } from './library/call.ts';
import { openRoute } from './open-route.ts';
import { confirmation, confirmIdentity, requireSession } from './passwords.ts';
import { linkToken } from './schemas.ts';
import { accountSettings } from './settings.ts';

const toProvider = { 200: z.object({ url: z.string().describe('Where to send the browser.') }) };
/** A path of the dashboard. It is put after the public URL, so it cannot lead elsewhere. */
const page = z
  .string()
  .max(500)
  .regex(/^\/[\w\-/.?=&%:+]*$/, 'must be a path');

const providerLibrary = memoize(async (platform: Platform) => {
  const { oidc } = accountSettings(platform);
  if (!oidc) throw new NotFoundError('sign-in provider');
  return (await import('./library/provider.ts')).createProviderLibrary(platform, oidc);
});

export const oidcSignInRoutes: Routes = (api, platform) => {
  const { publicUrl } = platform.config;

  api.post('/auth/oidc', {
    ...openRoute(platform),
    schema: {
      summary: 'Begin to sign in, or up, through the OpenID Connect provider',
      body: z.strictObject({ invitation: linkToken.optional(), next: page.default('/') }),
      response: toProvider,
    },
    async handler(request, reply) {
      const library = await providerLibrary(platform);
      await requireTry(platform, reply, ['providerSignInsAtAddress', networkOf(request.ip)]);
      const { invitation, next } = request.body;
      const body = {
        provider: OIDC,
        callbackURL: `${publicUrl}${next}`,
        newUserCallbackURL: `${publicUrl}${invitation && isGroupCode(invitation) ? '/groups/welcome' : '/start'}`,
        additionalData: { invitation },
      };
      const headers = libraryHeaders(request);
      const { url = '' } = await relay(reply, library.api.signInSocial({ headers, body, returnHeaders: true }));
      return { url };
    },
  });

  api.get(`/auth/callback/${OIDC}`, {
    config: { access: 'anyone' },
    schema: { hide: true },
    async handler(request, reply) {
      const library = await providerLibrary(platform);
      const url = new URL(request.url, publicUrl);
      const { headers } = await library.handler(new Request(url, { headers: libraryHeaders(request) }));
      passCookies(headers, reply);
      return reply.redirect(headers.get('location') ?? `${publicUrl}/sign-in?error=failed`);
    },
  });
};

export const oidcLinkRoutes: Routes = (api, platform) => {
  const schema = { body: z.strictObject(confirmation) };

  api.post('/me/oidc', {
    schema: {
      ...schema,
      summary: 'Begin to link an identity at the provider to this account',
      security: SESSION_ONLY,
      response: toProvider,
    },
    async handler(request, reply) {
      requireSession(request);
      await confirmIdentity(platform, request, reply, request.body.password);
      const library = await providerLibrary(platform);
      const back = `${platform.config.publicUrl}/account/security`;
      const body = { provider: OIDC, callbackURL: back, errorCallbackURL: back };
      const headers = libraryHeaders(request);
      const { url } = await relay(reply, library.api.linkSocialAccount({ headers, body, returnHeaders: true }));
      return { url };
    },
  });

  api.delete('/me/oidc', {
    schema: { ...schema, summary: 'Unlink the identity at the provider', security: SESSION_ONLY, response: noContent },
    async handler(request, reply) {
      requireSession(request);
      await confirmIdentity(platform, request, reply, request.body.password);
      await unlinkIdentity(platform.store, request.user.id);
    },
  });
};
