import { hasAdministrator } from '@sojourn/accounts';
import { isMailConfigured, pushIdentityOf } from '@sojourn/delivery';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { readMapSettings } from '../http/map-settings.ts';
import { PASSWORD_LENGTH } from './library/constants.ts';
import { accountSettings, SIGN_UP_MODES } from './settings.ts';

const installationSchema = z
  .object({
    setUp: z.boolean().describe('Whether there is an administrator.'),
    signUp: z.enum(SIGN_UP_MODES),
    oidcName: z.string().nullable().describe('What to call the OpenID Connect provider, if there is one.'),
    mail: z.boolean().describe('Whether Sojourn can send mail.'),
    publicUrl: z.string(),
    pushKey: z.string().describe('The `applicationServerKey` with which a browser subscribes to notifications.'),
    shortestPassword: z.number(),
    mapStyles: z.object({ light: z.string(), dark: z.string() }).nullable().describe('Addresses of MapLibre styles.'),
    searchUrl: z.string().nullable().describe("A search endpoint with Photon's API."),
  })
  .meta({ id: 'Installation' });

export const installationRoutes: Routes = (api, platform) => {
  const { signUp, oidc } = accountSettings(platform);
  const { styles, searchUrl } = readMapSettings(platform.config.env);
  const pushKey = pushIdentityOf(platform).publicKey;
  api.get('/installation', {
    config: { access: 'anyone' },
    schema: { summary: 'Describe this installation', response: { 200: installationSchema } },
    handler: async () => ({
      setUp: await hasAdministrator(platform.store),
      signUp,
      oidcName: oidc?.name ?? null,
      mail: isMailConfigured(platform),
      publicUrl: platform.config.publicUrl,
      pushKey,
      shortestPassword: PASSWORD_LENGTH.min,
      mapStyles: styles,
      searchUrl,
    }),
  });
};
