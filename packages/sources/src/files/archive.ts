import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { InputError, messageOf } from '@sojourn/runtime/errors';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { readContent } from './content.ts';
import { type Findings, UnknownFormatError } from './findings.ts';
import { LIMITS, sizeText } from './limits.ts';
import { nameOf } from './values/json.ts';

/** A Takeout archive also holds pictures and pages, and a Mac adds a hidden twin of each file. */
const READABLE_ENTRY = /(^|\/)(?!\._)[^/]*\.(kml|gpx|json|geojson|jsonl|csv|tsv|rec|otrw|otrc)$/i;
/** A small file may pack as well as it likes. */
const RATIO_APPLIES_FROM_BYTES = 32 * 1024 * 1024;

function checkUnpackedSize(unpackedBytes: number, packedBytes: number): void {
  if (unpackedBytes > LIMITS.unpackedBytes) {
    throw new InputError(`it unpacks to more than the limit of ${sizeText(LIMITS.unpackedBytes)}.`);
  }
  if (unpackedBytes > Math.max(RATIO_APPLIES_FROM_BYTES, packedBytes * LIMITS.packingRatio)) {
    throw new InputError(
      `it unpacks to more than the limit of ${LIMITS.packingRatio} times its size. Unpack it first.`,
    );
  }
}

/** Only the unpacking goes through this, so whatever it catches is a fault of the archive. */
function broken(error: unknown): InputError {
  if (error instanceof InputError) return error;
  return new InputError(`the archive cannot be unpacked, and may be cut short (${messageOf(error).split('. ')[0]}).`);
}

export async function* gunzip(packed: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const unpacker = createGunzip();
  let unpackedBytes = 0;
  try {
    // A fault anywhere in the pipeline also ends the loop, which reports it.
    for await (const chunk of pipeline(Readable.from(packed), unpacker, () => {})) {
      unpackedBytes += chunk.length;
      checkUnpackedSize(unpackedBytes, unpacker.bytesWritten);
      yield chunk;
    }
  } catch (error) {
    throw broken(error);
  }
}

/** Reads every location file in a KMZ or zip, yielding the share that is done. The caller closes `fd`. */
export async function* readZip(fd: number, found: Findings): AsyncGenerator<number> {
  const { zip, entries, totalBytes } = await openZip(fd);
  let doneBytes = 0;
  let filesRead = 0;
  async function* unpack(entry: Entry): AsyncGenerator<Uint8Array> {
    try {
      for await (const chunk of await zip.openReadStreamPromise(entry)) {
        doneBytes += chunk.length;
        yield chunk;
      }
    } catch (error) {
      throw broken(error);
    }
  }
  for (const entry of entries) {
    found.startEntry(nameOf(entry.fileName));
    try {
      for await (const _ of readContent(unpack(entry), found)) yield doneBytes / totalBytes;
      filesRead++;
    } catch (error) {
      if (error instanceof UnknownFormatError) found.skipEntry();
      else throw error instanceof InputError ? found.inEntry(error) : error;
    }
  }
  if (filesRead === 0) throw new InputError('the archive holds no location file. If it is a workbook, save it as CSV.');
}

/** The sizes that entries declare can be trusted, as the library stops any that unpacks to more. */
async function openZip(fd: number): Promise<{ zip: ZipFile; entries: Entry[]; totalBytes: number }> {
  try {
    const zip = await yauzl.fromFdPromise(fd, { autoClose: false });
    if (zip.entryCount > LIMITS.archiveEntries) {
      throw new InputError(`it holds more than the limit of ${LIMITS.archiveEntries.toLocaleString('en')} files.`);
    }
    const entries: Entry[] = [];
    for await (const entry of zip.eachEntry()) if (READABLE_ENTRY.test(entry.fileName)) entries.push(entry);
    const totalBytes = entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0);
    checkUnpackedSize(totalBytes, zip.fileSize);
    return { zip, entries, totalBytes };
  } catch (error) {
    throw broken(error);
  }
}
