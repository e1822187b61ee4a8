import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Platform, withPlatform } from '@sojourn/domain/platform';
import { type Config, readConfig } from '@sojourn/runtime/config';
import { InputError } from '@sojourn/runtime/errors';

export function hasNoData({ backend }: Config): boolean {
  return backend.kind === 'embedded' && !existsSync(join(backend.dataDir, 'store.db'));
}

/** Run from another folder, a command would otherwise make an empty installation there, and act on that. */
export function withExistingPlatform(work: (platform: Platform) => Promise<void>): Promise<void> {
  if (hasNoData(readConfig(process.env))) {
    throw new InputError(
      'There is no data here. Run this with the SOJOURN_DATA_DIR, or other settings, of the server.',
    );
  }
  return withPlatform(process.env, work);
}
