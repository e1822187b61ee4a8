import type { FastifyRequest } from 'fastify';
import { HttpError } from './errors.ts';

const READING = new Set(['GET', 'HEAD', 'OPTIONS']);

function isCrossSite({ headers }: FastifyRequest, publicUrl: string): boolean {
  const { origin, host, 'sec-fetch-site': site } = headers;
  if (site !== undefined) return site !== 'same-origin' && site !== 'none';
  // Browsers send no fetch metadata over plain HTTP, but do name the origin. Other programs send neither.
  if (origin === undefined || origin === new URL(publicUrl).origin) return false;
  return publicUrl.startsWith('https:') || origin !== `http://${host}`;
}

/** For every request that uses or sets a cookie. Cookies are shared between ports and sibling hosts, so SameSite is not enough. */
export function refuseCrossSite(request: FastifyRequest, publicUrl: string): void {
  if (READING.has(request.method) || !isCrossSite(request, publicUrl)) return;
  throw new HttpError(403, `That request came from another site. Open Sojourn at ${publicUrl}.`);
}
