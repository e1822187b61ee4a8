import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from './config.ts';
import { InputError, messageOf } from './errors.ts';
import { newId, newSecret } from './tokens.ts';

function inDataFolder<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (cause) {
    throw new InputError(`SOJOURN_DATA_DIR cannot be used: ${messageOf(cause)}.`, { cause });
  }
}

/** Linking a finished file is atomic, so processes that start together all read the same secret. */
function createOnce(path: string): string {
  const draft = `${path}.${newId()}`;
  writeFileSync(draft, `${newSecret()}${newSecret()}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(draft);
  }
  return readFileSync(path, 'utf8').trim();
}

export function makeDataFolder({ backend }: Config): void {
  if (backend.kind === 'embedded') inDataFolder(() => mkdirSync(backend.dataDir, { recursive: true, mode: 0o700 }));
}

/** Where an embedded installation keeps the secret that it made for itself. */
export function secretFileOf({ backend, secret }: Config): string | undefined {
  return backend.kind === 'embedded' && !secret ? join(backend.dataDir, 'secret') : undefined;
}

/** `SOJOURN_SECRET`, or else what the secret's file holds. */
export function findSecret(config: Config): string | undefined {
  const file = secretFileOf(config);
  return file && existsSync(file) ? inDataFolder(() => readFileSync(file, 'utf8').trim()) : config.secret;
}

/** The secret for an installation that has stored nothing yet. When embedded, it is generated if there is none. */
export function findOrMakeSecret(config: Config): string {
  const [file, found] = [secretFileOf(config), findSecret(config)];
  if (found === undefined) {
    if (file) return inDataFolder(() => createOnce(file));
    throw new InputError('SOJOURN_SECRET is required on the scaled backend: any 32 or more characters.');
  }
  if (found.length < 32) throw new InputError(`${file} is too short to be a secret. Remove it, and one is made.`);
  return found;
}
