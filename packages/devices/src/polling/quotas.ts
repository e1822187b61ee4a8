import { MINUTE, SECOND } from '@sojourn/core/time';
import type { Platform } from '@sojourn/platform';
import type { Config } from '@sojourn/runtime/config';
import { InputError } from '@sojourn/runtime/errors';
import { memoize } from '@sojourn/runtime/memoize';
import { readSettings } from '@sojourn/runtime/settings';
import { SYSTEM } from '@sojourn/store';
import { z } from 'zod';
import { type Provider, providers } from './tables.ts';

const SETTING = 'SOJOURN_POLL_QUOTAS';
/** None of the three servers limits requests itself, and a small computer serves this many with ease. */
const DEFAULT_QUOTA = '*=600/60';
const ENTRY = /^([^=\s]+)=([1-9]\d{0,8})(?:\/([1-9]\d{0,4})s?)?$/;
/** Requests reach a server later than planned, by differing amounts. Its window is taken to be this much longer. */
const MARGIN_MS = 2 * SECOND;

export interface Quota {
  requests: number;
  seconds: number;
  /** Between one request and the next. */
  spacingMs: number;
  /** A request that is later than this for its slot must take another. The rest of the margin is for the network. */
  graceMs: number;
}

function readEntry(entry: string): [string, Quota] {
  const [, host, requestText, secondText = '60'] = ENTRY.exec(entry) ?? [];
  if (!host) {
    throw new InputError(
      `${SETTING} holds "${entry}", which is not HOST=REQUESTS/SECONDS, such as example.org=600/60.`,
    );
  }
  const [requests, seconds] = [Number(requestText), Number(secondText)];
  const spacingMs = (seconds * SECOND + MARGIN_MS) / requests;
  return [host.toLowerCase(), { requests, seconds, spacingMs, graceMs: MARGIN_MS / 2 }];
}

/** Gives the look-up of a provider's quota: by host and port, then by host, then the default. */
export const quotasOf = memoize((config: Config): ((provider: string) => Quota) => {
  const setting = readSettings({ [SETTING]: z.string().default('') }, config.env)[SETTING];
  const quotas = new Map([DEFAULT_QUOTA, ...setting.split(/[\s,]+/).filter(Boolean)].map(readEntry));
  return (provider) => (quotas.get(provider) ?? quotas.get(provider.replace(/:\d+$/, '')) ?? quotas.get('*')) as Quota;
});

/** All sources on one host and port share a quota. */
export function providerOf(url: string): string {
  const { hostname, port, protocol } = new URL(url);
  return `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
}

export function usageAt({ usage }: Provider, now: number): Provider['usage'] {
  const minute = Math.floor(now / MINUTE);
  if (minute <= usage.minute) return usage;
  return { minute, requests: 0, before: minute === usage.minute + 1 ? usage.requests : 0 };
}

export interface QuotaUse {
  provider: string;
  /** The quota: this many requests in this many seconds. */
  requests: number;
  seconds: number;
  /** In the last whole minute, or in this one where that is more. */
  requestsLastMinute: number;
  /** The share of the quota that those are. */
  used: number;
  /** By how much intervals are being stretched. */
  waitSeconds: number;
  blockedUntil: number | null;
}

/** The providers with the longest waits, and then those nearest to their quotas. */
export async function listQuotaUse(platform: Platform, now: number, limit = 20): Promise<QuotaUse[]> {
  let fullest: QuotaUse[] = [];
  for await (const rows of platform.store.pages(providers, SYSTEM)) {
    const uses = rows.map(({ id: provider, value }): QuotaUse => {
      const { requests, seconds } = quotasOf(platform.config)(provider);
      const usage = usageAt(value, now);
      const requestsLastMinute = Math.max(usage.before, usage.requests);
      return {
        provider,
        requests,
        seconds,
        requestsLastMinute,
        used: (requestsLastMinute * seconds) / (requests * 60),
        waitSeconds: Math.max(0, Math.floor((value.lineEndsAt - now) / SECOND)),
        blockedUntil: value.blockedUntil > now ? value.blockedUntil : null,
      };
    });
    fullest = [...fullest, ...uses].sort((a, b) => b.waitSeconds - a.waitSeconds || b.used - a.used).slice(0, limit);
  }
  return fullest;
}
