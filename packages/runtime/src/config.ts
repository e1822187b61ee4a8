import { isIPv6 } from 'node:net';
import { resolve } from 'node:path';
import { z } from 'zod';
import { InputError } from './errors.ts';
import { type Environment, originSetting, readSettings, wholeNumberSetting } from './settings.ts';

const LOG_LEVELS = ['silent', 'error', 'warn', 'info', 'debug'] as const;

const SETTINGS = {
  PORT: wholeNumberSetting(1, 65_535).default(3000),
  HOST: z.string().default('127.0.0.1'),
  SOJOURN_PUBLIC_URL: originSetting().optional(),
  SOJOURN_DATA_DIR: z.string().default('data'),
  SOJOURN_STORE_CACHE_MB: wholeNumberSetting(1, 65_536).optional(),
  SOJOURN_NATS_URL: z
    .string()
    .regex(/^(nats|tls):\/\/\S+$/, 'must look like nats://HOST:4222')
    .optional(),
  SOJOURN_MONGODB_URL: z
    .string()
    .regex(/^mongodb(\+srv)?:\/\/\S+$/, 'must look like mongodb://HOST:27017/DATABASE')
    .optional(),
  SOJOURN_SECRET: z.string().min(32, 'must have 32 or more characters').optional(),
  SOJOURN_ALLOW_PRIVATE_HOSTS: z.string().default(''),
  SOJOURN_LOG_LEVEL: z.enum(LOG_LEVELS, `must be one of ${LOG_LEVELS.join(', ')}`).default('info'),
};

export type Backend =
  | { kind: 'embedded'; dataDir: string; cacheMegabytes?: number }
  | { kind: 'scaled'; natsUrl: string; mongodbUrl: string };

/** What every service needs. Each reads its own further settings from `env`. */
export interface Config {
  env: Environment;
  port: number;
  host: string;
  /** An origin: it has no path, and no trailing slash. */
  publicUrl: string;
  backend: Backend;
  secret: string | undefined;
  allowedPrivateHosts: string;
  logLevel: (typeof LOG_LEVELS)[number];
}

function chooseBackend(settings: z.infer<z.ZodObject<typeof SETTINGS>>): Backend {
  const { SOJOURN_NATS_URL: natsUrl, SOJOURN_MONGODB_URL: mongodbUrl } = settings;
  if (!natsUrl && !mongodbUrl)
    return {
      kind: 'embedded',
      dataDir: resolve(settings.SOJOURN_DATA_DIR),
      cacheMegabytes: settings.SOJOURN_STORE_CACHE_MB,
    };
  if (natsUrl && mongodbUrl) return { kind: 'scaled', natsUrl, mongodbUrl };
  throw new InputError('Set both SOJOURN_NATS_URL and SOJOURN_MONGODB_URL for the scaled backend, or neither.');
}

function localUrl(host: string, port: number): string {
  if (host === '0.0.0.0' || host === '::') return `http://localhost:${port}`;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

export function readConfig(env: Environment): Config {
  const settings = readSettings(SETTINGS, env);
  return {
    env,
    port: settings.PORT,
    host: settings.HOST,
    publicUrl: settings.SOJOURN_PUBLIC_URL ?? localUrl(settings.HOST, settings.PORT),
    backend: chooseBackend(settings),
    secret: settings.SOJOURN_SECRET,
    allowedPrivateHosts: settings.SOJOURN_ALLOW_PRIVATE_HOSTS,
    logLevel: settings.SOJOURN_LOG_LEVEL,
  };
}
