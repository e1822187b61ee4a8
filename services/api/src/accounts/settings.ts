import type { Platform } from '@sojourn/platform';
import { InputError } from '@sojourn/runtime/errors';
import { memoize } from '@sojourn/runtime/memoize';
import { readSettings, webAddressSetting } from '@sojourn/runtime/settings';
import { z } from 'zod';

export const SIGN_UP_MODES = ['invitation', 'open'] as const;

const SETTINGS = {
  SOJOURN_SIGN_UP: z.enum(SIGN_UP_MODES, 'must be invitation or open').default('invitation'),
  SOJOURN_OIDC_ISSUER: webAddressSetting().optional(),
  SOJOURN_OIDC_CLIENT_ID: z.string().optional(),
  SOJOURN_OIDC_CLIENT_SECRET: z.string().optional(),
  SOJOURN_OIDC_NAME: z.string().default('single sign-on'),
};

export interface OidcSettings {
  issuer: string;
  clientId: string;
  clientSecret: string | undefined;
  name: string;
}

export const accountSettings = memoize(
  ({ config }: Platform): { signUp: (typeof SIGN_UP_MODES)[number]; oidc: OidcSettings | undefined } => {
    const settings = readSettings(SETTINGS, config.env);
    const { SOJOURN_SIGN_UP: signUp, SOJOURN_OIDC_ISSUER: issuer, SOJOURN_OIDC_CLIENT_ID: clientId } = settings;
    if (!issuer && !clientId) return { signUp, oidc: undefined };
    if (!issuer || !clientId)
      throw new InputError('Set both SOJOURN_OIDC_ISSUER and SOJOURN_OIDC_CLIENT_ID, or neither.');
    const { SOJOURN_OIDC_CLIENT_SECRET: clientSecret, SOJOURN_OIDC_NAME: name } = settings;
    return { signUp, oidc: { issuer, clientId, clientSecret, name } };
  },
);
