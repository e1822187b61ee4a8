import { type Environment, readSettings } from '@sojourn/runtime/settings';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';

const NAMED: Record<string, string[]> = { none: [], loopback: ['loopback'], private: ['loopback', 'uniquelocal'] };

const proxy = z
  .string()
  .refine(
    (text) => Object.hasOwn(NAMED, text) || ipaddr.isValid(text) || (ipaddr.isValidCIDR(text) && !text.endsWith('/0')),
    'must list addresses, ranges such as 10.0.0.0/8, or one of loopback, private and none',
  );

const SETTINGS = {
  SOJOURN_TRUSTED_PROXIES: z
    .string()
    .transform((text) =>
      text
        .toLowerCase()
        .split(/[\s,]+/)
        .filter(Boolean),
    )
    .pipe(z.array(proxy))
    .default(['loopback']),
};

/** Those whose `X-Forwarded-For` is believed, as Fastify takes them. */
export function trustedProxies(env: Environment): string[] {
  return readSettings(SETTINGS, env).SOJOURN_TRUSTED_PROXIES.flatMap((entry) => NAMED[entry] ?? [entry]);
}

/** One subscriber has a whole IPv6 /64, so all of it counts as one address. */
export function networkOf(address: string): string {
  if (!ipaddr.isValid(address)) return address;
  const parsed = ipaddr.process(address);
  return parsed.toByteArray().slice(0, 8).join('.');
}
