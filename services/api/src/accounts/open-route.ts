import type { Platform } from '@sojourn/domain/platform';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { refuseCrossSite } from '../http/cross-site.ts';

const MAX_BODY_BYTES = 8 * 1024;

export const givenEmail = z.string().trim().toLowerCase().min(1, 'must not be empty').max(254);
export const linkToken = z.string().max(200).describe('What follows the # in the link.');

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
