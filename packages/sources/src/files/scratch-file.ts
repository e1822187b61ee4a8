import { randomUUID } from 'node:crypto';
import { openSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf, UnavailableError } from '@sojourn/runtime/errors';

/** A private file with no name on disk, so that not even a crash leaves it behind. The caller closes it. */
export function openScratchFile(): number {
  const path = join(tmpdir(), `sojourn-${randomUUID()}`);
  const fd = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return fd;
}

export function noScratchSpace(work: string, error: unknown): UnavailableError {
  return new UnavailableError(`${work} needs space in ${tmpdir()} (${messageOf(error)}). Set TMPDIR.`);
}
