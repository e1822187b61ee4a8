import { addressOrOffSetting, type Environment, readSettings } from '@sojourn/runtime/settings';

const SETTINGS = { SOJOURN_SEARCH_URL: addressOrOffSetting().default('https://photon.komoot.io/api') };

/** An endpoint with Photon's API, or null where the operator wants none. */
export function readSearchUrl(env: Environment): string | null {
  return readSettings(SETTINGS, env).SOJOURN_SEARCH_URL;
}
