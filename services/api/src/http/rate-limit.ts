import { MINUTE, SECOND } from '@sojourn/core/time';
import { type Environment, readSettings, wholeNumberSetting } from '@sojourn/runtime/settings';
import type { FastifyReply } from 'fastify';
import { HttpError } from './errors.ts';

const SETTINGS = { SOJOURN_API_REQUESTS_PER_MINUTE: wholeNumberSetting(1, 1_000_000_000).default(30_000) };

export function tooMany(reply: FastifyReply, what: string, waitMs: number): HttpError {
  reply.header('retry-after', Math.ceil(waitMs / SECOND));
  const minutes = Math.ceil(waitMs / MINUTE);
  return new HttpError(429, `Too many ${what}. Try again in ${minutes === 1 ? 'a minute' : `${minutes} minutes`}.`);
}

/** Counts in this process alone: it is there to stop a runaway script, and must cost no round trip. */
export function requestLimiter(env: Environment): (credential: string, reply: FastifyReply) => void {
  const limit = readSettings(SETTINGS, env).SOJOURN_API_REQUESTS_PER_MINUTE;
  const counts = new Map<string, number>();
  let endsAt = 0;
  return (credential, reply) => {
    const now = performance.now();
    if (now >= endsAt) {
      counts.clear();
      endsAt = now + MINUTE;
    }
    const count = (counts.get(credential) ?? 0) + 1;
    if (count > limit) throw tooMany(reply, 'requests', endsAt - now);
    counts.set(credential, count);
  };
}
