import { addressOrOffSetting, type Environment, readSettings } from '@sojourn/runtime/settings';
import { readSearchUrl } from '@sojourn/venues';
import { z } from 'zod';

const LIGHT_STYLE = 'https://tiles.openfreemap.org/styles/liberty';
const DARK_STYLE = 'https://tiles.openfreemap.org/styles/dark';

const SETTINGS = {
  SOJOURN_MAP_STYLE_URL: addressOrOffSetting().optional(),
  SOJOURN_MAP_DARK_STYLE_URL: addressOrOffSetting().optional(),
  SOJOURN_MAP_ORIGINS: z
    .string()
    .transform((text) => text.split(/[\s,]+/).filter(Boolean))
    .pipe(z.array(z.string().regex(/^https?:\/\/(\*\.)?[\w.-]+(:\d+)?$/, 'must list origins such as https://HOST')))
    .default([]),
};

export interface MapSettings {
  styles: { light: string; dark: string } | null;
  searchUrl: string | null;
  /** All that the dashboard may contact, beside Sojourn. */
  origins: string[];
}

export function readMapSettings(env: Environment): MapSettings {
  const settings = readSettings(SETTINGS, env);
  const chosen = settings.SOJOURN_MAP_STYLE_URL;
  const searchUrl = readSearchUrl(env);
  // An operator who chose a provider does not want the default one contacted after dark.
  const dark = settings.SOJOURN_MAP_DARK_STYLE_URL ?? chosen ?? DARK_STYLE;
  const styles = chosen === null ? null : { light: chosen ?? LIGHT_STYLE, dark };
  const named = [styles?.light, styles?.dark, searchUrl].flatMap((url) => (url ? [new URL(url).origin] : []));
  return { styles, searchUrl, origins: [...new Set([...named, ...settings.SOJOURN_MAP_ORIGINS])] };
}
