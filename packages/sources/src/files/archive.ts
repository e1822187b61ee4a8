import { closeSync, writeFileSync } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { InputError, messageOf } from '@sojourn/runtime/errors';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { WholeFileError } from './findings.ts';
import { LIMITS, sizeText } from './limits.ts';
import { noScratchSpace, openScratchFile } from './scratch-file.ts';
import { nameOf } from './values/json.ts';

export interface ZipEntry {
  name: string;
  /** The fraction of the archive that lies before this entry, and the fraction that it takes up. */
  shareBefore: number;
  share: number;
  size: number;
  bytes: AsyncIterable<Uint8Array>;
}

/** Blames the archive. Use it only for errors from unpacking, and not for those from parsing what was unpacked. */
function archiveError(error: unknown): InputError {
  if (error instanceof InputError) return error;
  return new InputError(`it cannot be unpacked, and may be cut short (${messageOf(error).split('. ')[0]}).`);
}

export async function* gunzip(packed: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    // A fault anywhere in the pipeline also ends the loop, which reports it.
    yield* pipeline(Readable.from(packed), createGunzip(), () => {});
  } catch (error) {
    throw archiveError(error);
  }
}

async function* bytesOf(zip: ZipFile, entry: Entry): AsyncGenerator<Uint8Array> {
  if (entry.isEncrypted()) throw new InputError('it is locked with a password. Unpack it first.');
  try {
    yield* await zip.openReadStreamPromise(entry);
  } catch (error) {
    throw archiveError(error);
  }
}

/** The files of a zip or KMZ, which is refused if it has over `maxEntries`. The caller closes `fd`. */
export async function* entriesOf(fd: number, maxEntries: number): AsyncGenerator<ZipEntry> {
  try {
    // If the library decodes names, it rejects the whole archive for one such as "../a". Names are only shown, never
    // used as paths.
    const zip = await yauzl.fromFdPromise(fd, { autoClose: false, decodeStrings: false, validateEntrySizes: false });
    if (zip.entryCount > maxEntries) {
      throw new WholeFileError(`it holds more than the limit of ${LIMITS.archiveEntries.toLocaleString('en')} files.`);
    }
    let shareBefore = 0;
    for await (const entry of zip.eachEntry()) {
      const name = yauzl.getFileNameLowLevel(entry.generalPurposeBitFlag, entry.fileNameRaw, entry.extraFields, false);
      if (name.endsWith('/')) continue;
      const share = entry.compressedSize / zip.fileSize;
      yield {
        name: nameOf(name.slice(-200)),
        shareBefore,
        share,
        size: entry.uncompressedSize,
        bytes: bytesOf(zip, entry),
      };
      shareBefore += share;
    }
  } catch (error) {
    throw archiveError(error);
  }
}

/**
 * A zip is read from its end, so one that comes as a stream is first copied to a scratch file. Yields after each chunk.
 */
export async function* withCopy(
  bytes: AsyncIterable<Uint8Array>,
  read: (fd: number) => AsyncIterable<void>,
): AsyncGenerator<void> {
  let fd: number | undefined;
  let size = 0;
  try {
    for await (const chunk of bytes) {
      size += chunk.length;
      if (size > LIMITS.innerZipBytes) {
        throw new InputError(
          `this zip is larger than the limit of ${sizeText(LIMITS.innerZipBytes)}. Unpack it first.`,
        );
      }
      try {
        fd ??= openScratchFile();
        writeFileSync(fd, chunk);
      } catch (error) {
        throw noScratchSpace('Reading a zip inside another file', error);
      }
      yield;
    }
    if (fd !== undefined) yield* read(fd);
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
