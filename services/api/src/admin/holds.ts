import { holdKind } from '@sojourn/delivery';
import { KIND_NAMES } from '@sojourn/destinations/port';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { noContent } from '../http/schemas.ts';

const CHANGES = [
  { method: 'PUT', held: true, summary: 'Hold everyone’s deliveries to one kind of destination' },
  { method: 'DELETE', held: false, summary: 'Release a held kind of destination' },
] as const;

export const holdRoutes: Routes = (api, { store, log }) => {
  for (const { method, held, summary } of CHANGES) {
    api.route({
      method,
      url: '/admin/holds/:kind',
      config: { access: 'admin' },
      schema: { summary, params: z.object({ kind: z.enum(KIND_NAMES) }), response: noContent },
      async handler({ params: { kind }, user }) {
        await holdKind(store, kind, held);
        log.info({ kind, held, adminId: user.id }, 'An administrator changed a hold');
      },
    });
  }
};
