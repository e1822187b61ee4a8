import type { Kind } from '@sojourn/destinations/port';
import { InputError } from '@sojourn/runtime/errors';
import { z } from 'zod';

type Settings = Record<string, unknown>;

export function isSecretField(kind: Kind, field: string): boolean {
  return z.globalRegistry.get(kind.settings.shape[field])?.writeOnly === true;
}

/** Lays `given` over `old`, where null removes a setting. Secrets do not follow a destination to another address. */
export function changeSettings(kind: Kind, old: Settings, given: Settings): { settings: Settings; hasMoved: boolean } {
  const parse = (kept: Settings): Settings => {
    const merged = Object.entries({ ...kept, ...given }).filter(([, value]) => value !== null);
    const { data, error } = kind.settings.safeParse(Object.fromEntries(merged));
    const [issue] = error?.issues ?? [];
    if (!issue) return data as Settings;
    const field = ['settings', ...(issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : issue.path)].join('.');
    throw new InputError(`${field}: ${issue.message}`, { field });
  };
  const settings = parse(old);
  if (!kind.addressFields?.some((field) => settings[field] !== old[field])) return { settings, hasMoved: false };
  const withoutSecrets = Object.entries(old).filter(([field]) => !isSecretField(kind, field));
  return { settings: parse(Object.fromEntries(withoutSecrets)), hasMoved: true };
}
