import type { Platform } from '@sojourn/platform';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { SESSION_ONLY } from '../description/security.ts';
import type { Routes } from '../http/api.ts';
import { noContent } from '../http/schemas.ts';
import { limitingGuesses } from './attempts.ts';
import { callLibrary } from './library/call.ts';
import { givenPassword, requireSession } from './passwords.ts';
import { givenCode } from './schemas.ts';

const withPassword = z.strictObject({ password: givenPassword });
const recoveryCodes = z.array(z.string()).describe('Each stands in for a code once. They are shown only here.');

function guarded<Result>(
  platform: Platform,
  request: FastifyRequest,
  reply: FastifyReply,
  call: Parameters<typeof callLibrary<Result>>[3],
): Promise<Result> {
  requireSession(request);
  return limitingGuesses(platform, { request, reply, email: request.user.email }, () =>
    callLibrary(platform, request, reply, call),
  );
}

export const twoFactorRoutes: Routes = (api, platform) => {
  api.post('/me/two-factor', {
    schema: {
      summary: 'Begin to set up two-factor codes',
      security: SESSION_ONLY,
      body: withPassword,
      response: { 200: z.object({ uri: z.string().describe('An `otpauth:` link for the app.'), recoveryCodes }) },
    },
    async handler(request, reply) {
      const begun = await guarded(platform, request, reply, (library, context) =>
        library.enableTwoFactor({ ...context, body: request.body }),
      );
      if (begun.method !== 'totp') throw new Error('The library set up another kind of second factor.');
      return { uri: begun.totpURI, recoveryCodes: begun.backupCodes };
    },
  });

  api.post('/me/two-factor/confirm', {
    schema: {
      summary: 'Turn two-factor codes on, with the first code from the app',
      security: SESSION_ONLY,
      body: z.strictObject({ code: givenCode }),
      response: noContent,
    },
    async handler(request, reply) {
      await guarded(platform, request, reply, (library, context) =>
        library.verifyTOTP({ ...context, body: request.body }),
      );
    },
  });

  api.post('/me/two-factor/recovery-codes', {
    schema: {
      summary: 'Replace the recovery codes',
      security: SESSION_ONLY,
      body: withPassword,
      response: { 200: z.object({ recoveryCodes }) },
    },
    async handler(request, reply) {
      const { backupCodes } = await guarded(platform, request, reply, (library, context) =>
        library.generateBackupCodes({ ...context, body: request.body }),
      );
      return { recoveryCodes: backupCodes };
    },
  });

  api.delete('/me/two-factor', {
    schema: { summary: 'Turn two-factor codes off', security: SESSION_ONLY, body: withPassword, response: noContent },
    async handler(request, reply) {
      await guarded(platform, request, reply, (library, context) =>
        library.disableTwoFactor({ ...context, body: request.body }),
      );
    },
  });
};
