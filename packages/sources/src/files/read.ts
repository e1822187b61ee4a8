import { type FileHandle, open } from 'node:fs/promises';
import { getSystemErrorMap } from 'node:util';
import type { PlaceDraft } from '@sojourn/core/geo';
import { InputError } from '@sojourn/runtime/errors';
import { rejoin } from './content.ts';
import { type FileCheckin, type FileFix, Findings, type ReadOptions, type Skip } from './findings.ts';
import { LIMITS, sizeText } from './limits.ts';
import { Unpacker, ZIP } from './unpacker.ts';

export type { FileCheckin, FileFix, FileKind, FileVenue, ReadOptions, Skip } from './findings.ts';

export interface FileBatch {
  fixes: FileFix[];
  checkins: FileCheckin[];
  places: PlaceDraft[];
  /** Totals so far: the last batch has them all. */
  skipped: Skip[];
  bytesRead: number;
  /** 0 for a pipe. */
  totalBytes: number;
}

/**
 * Streams the fixes and places of any supported file, in the file's own order, as at least one batch.
 * A fault throws an `InputError` that starts with `name`, possibly after earlier batches were yielded.
 * A file that is given open is closed afterwards.
 */
export async function* readFile(
  source: string | FileHandle,
  options: ReadOptions = {},
  name = typeof source === 'string' ? source : 'The file',
): AsyncGenerator<FileBatch> {
  const found = new Findings(options);
  let file: FileHandle | undefined;
  try {
    file = typeof source === 'string' ? await open(source) : source;
    const { size: totalBytes } = await file.stat();
    if (totalBytes > LIMITS.fileBytes) {
      throw new InputError(`the file is larger than the limit of ${sizeText(LIMITS.fileBytes)}.`);
    }
    const { buffer, bytesRead: magicBytes } = await file.read(Buffer.alloc(ZIP.length));
    const magic = buffer.subarray(0, magicBytes);
    const rest = magic.equals(ZIP) && totalBytes > 0 ? undefined : file.createReadStream();
    const unpacker = new Unpacker(found, () => rest?.bytesRead ?? totalBytes);
    for await (const _ of rest ? unpacker.read(rejoin(magic, rest)) : unpacker.readZip(file.fd)) {
      const bytesRead = rest ? magicBytes + rest.bytesRead : Math.floor(unpacker.zipShare * totalBytes);
      yield { ...found.take(), bytesRead, totalBytes };
    }
    yield { ...found.take(), bytesRead: totalBytes, totalBytes };
  } catch (error) {
    throw explained(error, name);
  } finally {
    await file?.close();
  }
}

function explained(error: unknown, name: string): unknown {
  if (error instanceof InputError) return new InputError(`${name}: ${error.message}`, { field: error.field });
  const { syscall, errno = 0 } = error as NodeJS.ErrnoException;
  if (!syscall) return error;
  return new InputError(`${name}: cannot be read (${getSystemErrorMap().get(errno)?.[1]}).`, { cause: error });
}
