import { InputError } from '@sojourn/runtime/errors';
import { binaryKindOf, HEAD_BYTES } from './binary.ts';
import { readContent, rejoin } from './content.ts';
import { type Findings, UnknownFormatError, WholeFileError } from './findings.ts';
import { isFit, readFit } from './formats/fit.ts';
import { LIMITS, sizeText } from './limits.ts';

export const ZIP = Buffer.from([0x50, 0x4b, 3, 4]);
export const GZIP = Buffer.from([0x1f, 0x8b]);
/** The limit on the compression ratio applies only above this unpacked size. */
const RATIO_APPLIES_FROM_BYTES = 32 * 1024 * 1024;
const READABLE =
  'Sojourn reads JSON, GeoJSON, CSV, GPX, KML, KMZ, TCX, FIT and OwnTracks files, plain or in zip or gzip.';

type Bytes = AsyncIterable<Uint8Array>;

/** Takes one file apart, through any archives in it, and hands each part to its format. The limits cover all parts. */
export class Unpacker {
  /** How much of the outermost zip is read, from 0 to 1. */
  zipShare = 0;
  readonly #found: Findings;
  readonly #packedBytes: () => number;
  #unpackedBytes = 0;
  #entries = 0;

  constructor(found: Findings, packedBytes: () => number) {
    this.#found = found;
    this.#packedBytes = packedBytes;
  }

  /** Yields after each chunk, as formats do. `depth` is the number of archives around the bytes. */
  async *read(bytes: Bytes, depth = 0): AsyncGenerator<void> {
    const chunks = bytes[Symbol.asyncIterator]();
    try {
      let head = Buffer.alloc(0);
      while (head.length < HEAD_BYTES) {
        const next = await chunks.next();
        if (next.done) break;
        head = Buffer.concat([head, next.value]);
      }
      yield* this.#readByHead(head, rejoin<Uint8Array>(head, { [Symbol.asyncIterator]: () => chunks }), depth);
    } finally {
      await chunks.return?.();
    }
  }

  /** A file in it that is broken, or holds no locations, is reported and passed over. The caller closes `fd`. */
  async *readZip(fd: number, depth = 0): AsyncGenerator<void> {
    const { entriesOf } = await import('./archive.ts');
    const found = this.#found;
    const folder = found.entry && `${found.entry}/`;
    let isAnyRead = false;
    let firstFault: InputError | undefined;
    for await (const { name, bytes, size, share, shareBefore } of entriesOf(
      fd,
      LIMITS.archiveEntries - this.#entries,
    )) {
      this.#entries++;
      found.startEntry(folder + name);
      const onRead = (done: number): void => {
        if (depth === 0) this.zipShare = Math.min(1, shareBefore + share * Math.min(1, done / size));
      };
      try {
        const problem = this.#exceededLimit(this.#unpackedBytes + size);
        if (problem) throw new InputError(problem);
        yield* this.read(this.#metered(bytes, onRead), depth + 1);
        isAnyRead = true;
      } catch (error) {
        if (!(error instanceof InputError) || error instanceof WholeFileError) throw error;
        const message = `${folder}${name}, ${error.message}`;
        if (this.#asksForOption(error)) throw new WholeFileError(message, { field: error.field });
        found.skipEntry(folder + name, error);
        if (!(error instanceof UnknownFormatError)) firstFault ??= new InputError(message, { field: error.field });
      }
      yield;
    }
    if (isAnyRead) return;
    throw firstFault ?? new InputError('the archive holds no location file. If it is a workbook, save it as CSV.');
  }

  async *#readByHead(head: Buffer, bytes: Bytes, depth: number): AsyncGenerator<void> {
    const [isZip, isGzip] = [ZIP, GZIP].map((mark) => head.subarray(0, mark.length).equals(mark));
    if (isZip || isGzip) {
      if (depth >= LIMITS.archiveNesting) {
        throw new InputError(`archives are nested deeper than the limit of ${LIMITS.archiveNesting}. Unpack it first.`);
      }
      const { gunzip, withCopy } = await import('./archive.ts');
      yield* isZip
        ? withCopy(bytes, (fd) => this.readZip(fd, depth))
        : this.read(this.#metered(gunzip(bytes)), depth + 1);
    } else if (isFit(head)) {
      yield* readFit(bytes, this.#found);
    } else {
      const kind = binaryKindOf(head, this.#found.options.encoding);
      if (kind) throw new UnknownFormatError(`this seems to be ${kind}. ${READABLE}`, kind);
      yield* readContent(bytes, this.#found);
    }
  }

  /**
   * Whether the file only lacks an option. Then the whole archive stops, so that the user can give it and lose nothing.
   */
  #asksForOption({ field }: InputError): boolean {
    return (field === 'timeZone' || field === 'dateOrder') && this.#found.options[field] === undefined;
  }

  #exceededLimit(unpackedBytes: number): string | undefined {
    if (unpackedBytes > LIMITS.unpackedBytes)
      return `it unpacks to more than the limit of ${sizeText(LIMITS.unpackedBytes)}.`;
    if (unpackedBytes <= Math.max(RATIO_APPLIES_FROM_BYTES, this.#packedBytes() * LIMITS.packingRatio))
      return undefined;
    return `it unpacks to more than the limit of ${LIMITS.packingRatio} times its size. Unpack it first.`;
  }

  async *#metered(bytes: Bytes, onRead?: (done: number) => void): AsyncGenerator<Uint8Array> {
    let done = 0;
    for await (const chunk of bytes) {
      done += chunk.length;
      this.#unpackedBytes += chunk.length;
      const problem = this.#exceededLimit(this.#unpackedBytes);
      if (problem) throw new WholeFileError(problem);
      onRead?.(done);
      yield chunk;
    }
  }
}
