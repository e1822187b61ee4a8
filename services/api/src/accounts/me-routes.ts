import { Readable } from 'node:stream';
import {
  type Account,
  changeAccount,
  changeEmail,
  isLastAdministrator,
  signInSummary,
  voidResetLinks,
} from '@sojourn/accounts';
import { isoTime } from '@sojourn/core/time';
import { outlineOf } from '@sojourn/operations';
import { deleteAccount, exportAccount } from '@sojourn/privacy';
import type { Store } from '@sojourn/store';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { type BrowserSession, identify } from '../http/authenticate.ts';
import { label, noContent, timeOut } from '../http/schemas.ts';
import { confirmation, confirmIdentity, FRESH_MS, requireSession } from './passwords.ts';
import { givenEmail, signInSummarySchema, userOutline } from './schemas.ts';

const meSchema = userOutline
  .extend({
    historyDays: z.number(),
    signIn: signInSummarySchema,
    lastAdministrator: z.boolean().describe('Whether this is the only administrator who is not suspended.'),
    freshUntil: timeOut.nullable().describe('Until then, this session needs no password to confirm a step.'),
  })
  .meta({ id: 'Me' });

async function shown(store: Store, user: Account, session?: BrowserSession): Promise<z.infer<typeof meSchema>> {
  return {
    ...outlineOf(user),
    historyDays: user.historyDays,
    signIn: await signInSummary(store, user.id),
    lastAdministrator: await isLastAdministrator(store, user),
    freshUntil: session ? isoTime(session.signedInAt + FRESH_MS) : null,
  };
}

export const meRoutes: Routes = (api, platform) => {
  const { store } = platform;

  api.get('/me', {
    schema: { summary: 'Show the account', response: { 200: meSchema } },
    handler: ({ user, session }) => shown(store, user, session),
  });

  api.get('/auth/session', {
    config: { access: 'anyone' },
    schema: {
      summary: 'Show who is signed in, with no error if nobody is',
      tags: ['sign-in'],
      response: { 200: z.object({ user: meSchema.nullable() }) },
    },
    async handler(request, reply) {
      const caller = await identify(platform, request, reply);
      return { user: caller && !caller.user.suspended ? await shown(store, caller.user, caller.session) : null };
    },
  });

  api.patch('/me', {
    schema: {
      summary: 'Change the name or, from the dashboard, the address',
      body: z.strictObject({ name: label.optional(), email: givenEmail.optional(), ...confirmation }),
      response: { 200: meSchema },
    },
    async handler(request, reply) {
      const { name, email, password } = request.body;
      const { id } = request.user;
      const changesEmail = email !== undefined && email !== request.user.email;
      if (changesEmail) {
        requireSession(request);
        await confirmIdentity(platform, request, reply, password);
      }
      const user = await store.transaction(async (transaction) => {
        if (changesEmail) {
          await changeEmail(transaction, id, email);
          await voidResetLinks(transaction, id);
        }
        return changeAccount(transaction, id, (current) => ({ ...current, name: name ?? current.name }));
      });
      return shown(store, user, request.session);
    },
  });

  api.get('/me/export', {
    schema: {
      summary: 'Download everything in the account, less its secrets',
      response: {
        200: z.unknown().describe('One JSON object: `user`, `fixes`, and a list for each kind of record.'),
      },
    },
    async handler({ user }, reply) {
      const pieces = exportAccount(platform, user);
      return reply
        .type('application/json; charset=utf-8')
        .header(
          'content-disposition',
          `attachment; filename="sojourn-${isoTime(platform.clock.now()).slice(0, 10)}.json"`,
        )
        .send(Readable.from(pieces, { objectMode: false }));
    },
  });

  api.delete('/me', {
    schema: {
      summary: 'Delete the account and all its data',
      body: z.strictObject(confirmation).nullish(),
      response: noContent,
    },
    async handler(request, reply) {
      await confirmIdentity(platform, request, reply, request.body?.password);
      await deleteAccount(platform, request.user);
    },
  });
};
