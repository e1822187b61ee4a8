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
  /** How much of the archive lies before it, and how much it is, from 0 to 1. */
  shareBefore: number;
  share: number;
  size: number;
  bytes: AsyncIterable<Uint8Array>;
}

/** Only the unpacking goes through this, so whatever it catches is a fault of the archive. */
function broken(error: unknown): InputError {
  if (error instanceof InputError) return error;
  return new InputError(`it cannot be unpacked, and may be cut short (${messageOf(error).split('. ')[0]}).`);
}

export async function* gunzip(packed: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    // A fault anywhere in the pipeline also ends the loop, which reports it.
    yield* pipeline(Readable.from(packed), createGunzip(), () => {});
  } catch (error) {
    throw broken(error);
  }
}

async function* bytesOf(zip: ZipFile, entry: Entry): AsyncGenerator<Uint8Array> {
  if (entry.isEncrypted()) throw new InputError('it is locked with a password. Unpack it first.');
  try {
    yield* await zip.openReadStreamPromise(entry);
  } catch (error) {
    throw broken(error);
  }
}

/** The files of a zip or KMZ, which may hold `most` entries. The caller closes `fd`. */
export async function* entriesOf(fd: number, most: number): AsyncGenerator<ZipEntry> {
  try {
    // Left to decode names, the library gives up on the whole archive at one such as "../a". Here they are only shown.
    const zip = await yauzl.fromFdPromise(fd, { autoClose: false, decodeStrings: false, validateEntrySizes: false });
    if (zip.entryCount > most) {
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
    throw broken(error);
  }
}

/** A zip is read from its end, so one that comes as a stream is first written out. Pauses after each chunk. */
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
