import { allowPrivateHost, listPrivateHosts, withdrawPrivateHost } from '@sojourn/accounts';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { id, listOf, noContent } from '../http/schemas.ts';

const config = { access: 'admin' } as const;
const host = z.string().trim().toLowerCase().max(260).describe('With its port, such as `nas.local:8123`.');
const allowedSchema = z.object({ host: z.string(), userId: z.string(), email: z.string() }).meta({ id: 'PrivateHost' });

export const privateHostRoutes: Routes = (api, { store, log }) => {
  api.get('/admin/private-hosts', {
    config,
    schema: {
      summary: 'List the private hosts that administrators have allowed for themselves',
      response: { 200: listOf(allowedSchema) },
    },
    handler: async () => ({ items: await listPrivateHosts(store) }),
  });

  api.post('/admin/private-hosts', {
    config,
    schema: {
      summary: 'Let your own sources and destinations reach a private host',
      body: z.strictObject({ host }),
      response: noContent,
    },
    async handler({ user, body }) {
      await allowPrivateHost(store, user.id, body.host);
      log.warn({ host: body.host, adminId: user.id }, 'An administrator allowed a private host');
    },
  });

  api.delete('/admin/private-hosts/:userId/:host', {
    config,
    schema: { summary: 'Withdraw a private host', params: z.object({ userId: id, host }), response: noContent },
    async handler({ user, params }) {
      await withdrawPrivateHost(store, params.userId, params.host);
      log.info({ ...params, adminId: user.id }, 'An administrator withdrew a private host');
    },
  });
};
