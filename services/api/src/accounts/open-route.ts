import type { Platform } from '@sojourn/platform';
import type { FastifyRequest } from 'fastify';
import { refuseCrossSite } from '../http/cross-site.ts';

const MAX_BODY_BYTES = 8 * 1024;

/** Options for a route that anyone may call and that sets cookies, so that no other site may. */
export function openRoute({ config }: Platform): {
  config: { access: 'anyone' };
  bodyLimit: number;
  onRequest: (request: FastifyRequest) => Promise<void>;
} {
  return {
    config: { access: 'anyone' },
    bodyLimit: MAX_BODY_BYTES,
    onRequest: async (request) => refuseCrossSite(request, config.publicUrl),
  };
}
