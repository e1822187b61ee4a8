import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from './config.ts';
import { InputError, messageOf } from './errors.ts';
import { newId, newSecret } from './tokens.ts';

/** Linking a finished file is atomic, so processes that start together all read the same secret. */
function createOnce(path: string): void {
  const draft = `${path}.${newId()}`;
  writeFileSync(draft, `${newSecret()}${newSecret()}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(draft);
  }
}

const FILE_NAME = 'secret';

/** Where an embedded installation keeps the secret that it made for itself. */
export function secretFileOf({ backend, secret }: Config): string | undefined {
  return backend.kind === 'embedded' && !secret ? join(backend.dataDir, FILE_NAME) : undefined;
}

/** Gives `SOJOURN_SECRET`. When embedded, it also makes the data folder and, if need be, a secret in it. */
export function loadSecret({ backend, secret }: Config): string {
  if (backend.kind === 'scaled') {
    if (secret) return secret;
    throw new InputError('SOJOURN_SECRET is required on the scaled backend: any 32 or more characters.');
  }
  try {
    mkdirSync(backend.dataDir, { recursive: true, mode: 0o700 });
    if (secret) return secret;
    const path = join(backend.dataDir, FILE_NAME);
    if (!existsSync(path)) createOnce(path);
    return readFileSync(path, 'utf8').trim();
  } catch (cause) {
    throw new InputError(`SOJOURN_DATA_DIR cannot be used: ${messageOf(cause)}.`, { cause });
  }
}
