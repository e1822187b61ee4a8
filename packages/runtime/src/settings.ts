import { z } from 'zod';
import { InputError } from './errors.ts';

export type Environment = Record<string, string | undefined>;

/** Reads the variables that `shape` names. An empty variable counts as unset, as Compose files leave them. */
export function readSettings<Shape extends z.ZodRawShape>(shape: Shape, env: Environment): z.infer<z.ZodObject<Shape>> {
  const given = Object.fromEntries(Object.keys(shape).map((name) => [name, env[name]?.trim() || undefined]));
  const { success, data, error } = z.object(shape).safeParse(given);
  if (success) return data;
  const field = String(error.issues[0]?.path[0]);
  // The value is left out: it may be a secret.
  throw new InputError(`${field} ${error.issues[0]?.message}.`, { field });
}

export function wholeNumberSetting(min: number, max: number): z.ZodCoercedNumber {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error }).max(max, { error });
}

export function webAddressSetting(): z.ZodType<string, string> {
  const error = 'must be an address that starts with http:// or https://';
  return z.url({ protocol: /^https?$/, error }).transform((url) => url.replace(/\/+$/, ''));
}

/** Null stands for off. */
export function addressOrOffSetting(): z.ZodType<string | null, string> {
  const error = 'must be off, or an address that starts with http:// or https://';
  return z
    .string()
    .transform((text) => (/^(off|none|false)$/i.test(text) ? null : text))
    .pipe(z.url({ protocol: /^https?$/, error }).nullable());
}

/** A scheme, a host and a port, and nothing more. */
export function originSetting(): z.ZodType<string, string> {
  const error = 'must have no path, query, fragment or password. Give Sojourn a host name or a port of its own';
  return webAddressSetting()
    .transform((address) => new URL(address))
    .refine(({ href, origin }) => href === `${origin}/`, { error })
    .transform(({ origin }) => origin);
}
