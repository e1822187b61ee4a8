import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { openPlatform, withPlatform } from '@sojourn/operations';
import type { Platform } from '@sojourn/platform';
import { type Config, readConfig } from '@sojourn/runtime/config';
import { InputError } from '@sojourn/runtime/errors';

export function hasNoData({ backend }: Config): boolean {
  return backend.kind === 'embedded' && !existsSync(join(backend.dataDir, 'store.db'));
}

/** Run from another folder, a command would otherwise make an empty installation there, and act on that. */
export function existingConfig(): Config {
  const config = readConfig(process.env);
  if (hasNoData(config)) {
    throw new InputError(
      'There is no data here. Run this with the SOJOURN_DATA_DIR, or other settings, of the server.',
    );
  }
  return config;
}

export function withExistingPlatform(work: (platform: Platform) => Promise<void>, open = openPlatform): Promise<void> {
  return withPlatform(existingConfig().env, work, open);
}
