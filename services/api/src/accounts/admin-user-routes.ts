import { type Account, DEFAULT_CAPS, findUsers, getAccount, setRole } from '@sojourn/accounts';
import { isoTime } from '@sojourn/core/time';
import { capChanges, detailsOf, outlineOf, resetByOperator, setCaps, setSuspended } from '@sojourn/operations';
import { deleteAccount } from '@sojourn/privacy';
import { ConflictError, NotFoundError } from '@sojourn/runtime/errors';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { pageOf, pageQuery } from '../http/paging.ts';
import { idParams, noContent, timeOut } from '../http/schemas.ts';
import { confirmation, confirmIdentity } from './passwords.ts';
import { role, signInSummarySchema, userOutline } from './schemas.ts';

const config = { access: 'admin' } as const;
const outlineSchema = userOutline.meta({ id: 'UserOutline' });
const detailsSchema = userOutline
  .extend({
    defaultCaps: userOutline.shape.caps.describe('What a cap that is set to null goes back to.'),
    historyDays: z.number(),
    signIn: signInSummarySchema,
    stored: z.object({ places: z.number(), visits: z.number() }),
  })
  .meta({ id: 'UserDetails' });

/** This also keeps the last administrator from locking everyone out. */
function refuseOwn(administrator: Account, userId: string): void {
  if (administrator.id === userId) throw new ConflictError('You cannot do that to your own account from here.');
}

export const adminUserRoutes: Routes = (api, platform) => {
  const { store } = platform;
  async function userWith(id: string): Promise<Account> {
    const account = await getAccount(store, id);
    if (!account) throw new NotFoundError('user');
    return account;
  }
  const shown = async (user: Account): Promise<z.infer<typeof detailsSchema>> => ({
    ...(await detailsOf(platform, user)),
    defaultCaps: DEFAULT_CAPS,
  });

  api.get('/admin/users', {
    config,
    schema: {
      summary: 'List users in order of address',
      querystring: pageQuery.extend({
        search: z.string().max(254).optional().describe('Part of an address, or an id.'),
      }),
      response: { 200: pageOf(outlineSchema) },
    },
    async handler({ query: { search, cursor, limit } }) {
      const { items, next } = await findUsers(store, { search, after: cursor, limit });
      return { items: items.map(outlineOf), next };
    },
  });

  api.get('/admin/users/:id', {
    config,
    schema: { summary: 'Show a user', params: idParams, response: { 200: detailsSchema } },
    handler: async ({ params }) => shown(await userWith(params.id)),
  });

  api.patch('/admin/users/:id', {
    config,
    schema: {
      summary: 'Suspend or resume a user, or change their role or caps',
      params: idParams,
      body: z.strictObject({ suspended: z.boolean().optional(), role: role.optional(), caps: capChanges.optional() }),
      response: { 200: detailsSchema },
    },
    async handler({ user: administrator, params: { id }, body }) {
      let user = await userWith(id);
      if (body.suspended || body.role === 'user') refuseOwn(administrator, id);
      if (body.caps) user = await setCaps(platform, id, body.caps);
      if (body.role) user = await setRole(store, id, body.role);
      if (body.suspended !== undefined) user = await setSuspended(platform, id, body.suspended);
      platform.log.info({ userId: id, by: administrator.id, ...body }, 'An administrator changed a user');
      return shown(user);
    },
  });

  api.post('/admin/users/:id/reset-link', {
    config,
    schema: {
      summary: 'Make a link with which a user sets a password',
      params: idParams,
      body: z.strictObject({ clearTwoFactor: z.boolean().default(false), ...confirmation }),
      response: { 201: z.object({ link: z.string(), expiresAt: timeOut }) },
    },
    async handler(request, reply) {
      const { user, params, body } = request;
      refuseOwn(user, params.id);
      await confirmIdentity(platform, request, reply, body.password);
      const { id } = await userWith(params.id);
      const { link, expiresAt } = await resetByOperator(platform, id, {
        clearTwoFactor: body.clearTwoFactor,
        by: user.id,
      });
      return { link, expiresAt: isoTime(expiresAt) };
    },
  });

  api.delete('/admin/users/:id', {
    config,
    schema: {
      summary: 'Delete a user and all their data',
      params: idParams,
      body: z.strictObject(confirmation).nullish(),
      response: noContent,
    },
    async handler(request, reply) {
      const { user, params, body } = request;
      refuseOwn(user, params.id);
      await confirmIdentity(platform, request, reply, body?.password);
      await deleteAccount(platform, await userWith(params.id));
      platform.log.info({ userId: params.id, by: user.id }, 'An administrator deleted a user');
    },
  });
};
