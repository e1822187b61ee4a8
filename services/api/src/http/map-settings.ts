import { type Environment, readSettings } from '@sojourn/runtime/settings';
import { z } from 'zod';

const LIGHT_STYLE = 'https://tiles.openfreemap.org/styles/liberty';
const DARK_STYLE = 'https://tiles.openfreemap.org/styles/dark';
const SEARCH = 'https://photon.komoot.io/api';

const error = 'must be off, or an address that starts with http:// or https://';
const addressOrOff = z
  .string()
  .transform((text) => (/^(off|none|false)$/i.test(text) ? null : text))
  .pipe(z.url({ protocol: /^https?$/, error }).nullable());

const SETTINGS = {
  SOJOURN_MAP_STYLE_URL: addressOrOff.optional(),
  SOJOURN_MAP_DARK_STYLE_URL: addressOrOff.optional(),
  SOJOURN_MAP_ORIGINS: z
    .string()
    .transform((text) => text.split(/[\s,]+/).filter(Boolean))
    .pipe(z.array(z.string().regex(/^https?:\/\/(\*\.)?[\w.-]+(:\d+)?$/, 'must list origins such as https://HOST')))
    .default([]),
  SOJOURN_SEARCH_URL: addressOrOff.default(SEARCH),
};

export interface MapSettings {
  styles: { light: string; dark: string } | null;
  searchUrl: string | null;
  /** All that the dashboard may contact, beside Sojourn. */
  origins: string[];
}

export function readMapSettings(env: Environment): MapSettings {
  const settings = readSettings(SETTINGS, env);
  const { SOJOURN_MAP_STYLE_URL: chosen, SOJOURN_SEARCH_URL: searchUrl } = settings;
  // An operator who chose a provider does not want the default one contacted after dark.
  const dark = settings.SOJOURN_MAP_DARK_STYLE_URL ?? chosen ?? DARK_STYLE;
  const styles = chosen === null ? null : { light: chosen ?? LIGHT_STYLE, dark };
  const named = [styles?.light, styles?.dark, searchUrl].flatMap((url) => (url ? [new URL(url).origin] : []));
  return { styles, searchUrl, origins: [...new Set([...named, ...settings.SOJOURN_MAP_ORIGINS])] };
}
