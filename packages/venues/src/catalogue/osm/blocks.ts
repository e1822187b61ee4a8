import { inflateSync } from 'node:zlib';
import { InputError } from '@sojourn/runtime/errors';
import { PbfReader } from 'pbf';
import type { Bounds } from '../bounds.ts';
import { bytesAt } from '../files.ts';

// The format is described at https://wiki.openstreetmap.org/wiki/PBF_Format, which also gives these limits.
const MOST_HEADER_BYTES = 64 * 1024;
const MOST_BLOB_BYTES = 32 * 1024 * 1024;
const KNOWN_FEATURES = ['OsmSchema-V0.6', 'DenseNodes'];
const CONVERT = 'Write a plain extract from it, as with "osmium cat" or "osmium time-filter".';

/** Where a block's blob lies in the file. */
export interface Block {
  type: string;
  at: number;
  length: number;
}

export function isOsmFile(fd: number): boolean {
  const head = bytesAt(fd, 0, 64);
  return head[0] === 0 && head.includes('\tOSMHeader');
}

/** Calls `read` with the number of each field of a message. A field that it does not read is skipped. */
export function eachField(message: Uint8Array, read: (field: number, reader: PbfReader) => void): void {
  const reader = new PbfReader(message);
  reader.readFields((field) => read(field, reader), undefined);
  if (reader.pos > message.length) throw new RangeError('A field runs past the end of its message.');
}

/** Runs a decoder, and blames the file for its faults. */
export function decoding<Result>(at: number, decode: () => Result): Result {
  try {
    return decode();
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`it is damaged, at byte ${at}. Download it again.`);
  }
}

/** Reads only the blocks' headers, so a file that is cut short is refused at once. */
export function listBlocks(fd: number, size: number): Block[] {
  const cutShort = new InputError('the file stops in mid-block, so it is cut short. Download it again.');
  const blocks: Block[] = [];
  for (let start = 0; start < size; ) {
    const block = decoding(start, () => {
      if (start + 4 > size) throw cutShort;
      const headerLength = bytesAt(fd, start, 4).readUInt32BE();
      const found = { type: '', at: start + 4 + headerLength, length: 0 };
      if (headerLength > MOST_HEADER_BYTES) throw new RangeError();
      if (found.at > size) throw cutShort;
      eachField(bytesAt(fd, start + 4, headerLength), (field, reader) => {
        if (field === 1) found.type = reader.readString();
        else if (field === 3) found.length = reader.readVarint();
      });
      if (!found.type.startsWith('OSM') || found.length > MOST_BLOB_BYTES) throw new RangeError();
      return found;
    });
    start = block.at + block.length;
    if (start > size) throw cutShort;
    blocks.push(block);
  }
  return blocks;
}

export function unpackBlock(fd: number, { at, length }: Block): Uint8Array {
  let data: Uint8Array | undefined;
  eachField(bytesAt(fd, at, length), (field, reader) => {
    if (field === 1) data = reader.readBytes();
    else if (field === 3) data = inflateSync(reader.readBytes(), { maxOutputLength: MOST_BLOB_BYTES });
    else if (field > 3) throw new InputError(`its blocks are compressed with something other than zlib. ${CONVERT}`);
  });
  if (!data) throw new RangeError('The block is empty.');
  return data;
}

/** Gives the box that the extract was cut to, where the header has one. */
export function readHeader(header: Uint8Array): Bounds | undefined {
  const sides: number[] = [];
  eachField(header, (field, reader) => {
    if (field === 1) {
      eachField(reader.readBytes(), (side, box) => {
        sides[side] = box.readSVarint() / 1e9;
      });
    }
    const feature = field === 4 ? reader.readString() : undefined;
    if (feature === undefined || KNOWN_FEATURES.includes(feature)) return;
    throw new InputError(`it needs the feature ${JSON.stringify(feature.slice(0, 50))}, which is not read. ${CONVERT}`);
  });
  const [, west = 0, east = 0, north = 0, south = 0] = sides;
  return west < east && south < north ? { south, north, west, east } : undefined;
}
