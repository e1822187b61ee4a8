import { OIDC } from '@sojourn/accounts';
import type { Platform } from '@sojourn/platform';
import type { Auth, BetterAuthOptions } from 'better-auth';
import { betterAuth } from 'better-auth/minimal';
import { genericOAuth } from 'better-auth/plugins/generic-oauth';
import type { OidcSettings } from '../settings.ts';
import { libraryOptions } from './options.ts';

/** An instance of its own, because it waits for the provider as it starts, and passwords must work without that. */
export function createProviderLibrary(platform: Platform, { issuer, clientId, clientSecret }: OidcSettings): Auth {
  const provider = genericOAuth({
    config: [
      {
        providerId: OIDC,
        discoveryUrl: `${issuer}/.well-known/openid-configuration`,
        clientId,
        clientSecret,
        // The method that every provider must support.
        authentication: clientSecret ? 'basic' : 'post',
        scopes: ['openid', 'email', 'profile'],
        requireIdTokenVerification: true,
        // Another provider's user 1 must not become this one's user 1.
        accountSubject: ({ profile }) => (profile.sub ? `${issuer} ${profile.sub}` : ''),
      },
    ],
  });
  return betterAuth<BetterAuthOptions>({ ...libraryOptions(platform), plugins: [provider] });
}
