import type { Position } from '@sojourn/core/geo';
import type { Findings } from '../findings.ts';
import { LIMITS } from '../limits.ts';

/** The numbers that Garmin's FIT profile gives to the messages and fields that are read. */
const FILE_ID = { message: 0, type: 0, course: 6 };
const RECORD = { message: 20, lat: 0, lon: 1, speed: 6, accuracy: 31, enhancedSpeed: 73 };
const TIMESTAMP = 253;
/** FIT counts seconds from the last day of 1989. Smaller counts than the least run from when the device started. */
const EPOCH_SECONDS = 631_065_600;
const LEAST_DATED = 0x1000_0000;
const DEGREES_A_SEMICIRCLE = 180 / 2 ** 31;
const SHORTEST_HEADER = 12;
const CHECKSUM_BYTES = 2;

/** How the messages under one local number are laid out, until it is defined again. */
interface Definition {
  message: number;
  isLittleEndian: boolean;
  fields: Map<number, { at: number; size: number }>;
  size: number;
}

interface Point {
  index: number;
  position: Position | undefined;
  time: number | undefined;
  accuracy: number | undefined;
  speed: number | undefined;
}

export function isFit(bytes: Buffer): boolean {
  return (bytes[0] === 12 || bytes[0] === 14) && bytes.toString('latin1', 8, 12) === '.FIT';
}

/** The activity files of sports watches and bike computers. */
export async function* readFit(chunks: AsyncIterable<Uint8Array>, found: Findings): AsyncGenerator<void> {
  const reader = new FitReader(found);
  let unread = Buffer.alloc(0);
  for await (const chunk of chunks) {
    unread = Buffer.concat([unread, chunk]);
    for (let used = reader.take(unread); used > 0; used = reader.take(unread)) unread = unread.subarray(used);
    yield;
  }
  reader.addPoints();
  if (reader.isInFile) throw found.refusal('the FIT data stops before its end. The file may be cut short.');
}

class FitReader {
  readonly #found: Findings;
  readonly #definitions = new Map<number, Definition>();
  /** Bytes of messages to come. Undefined between files, of which several may be chained. */
  #left: number | undefined;
  #timestamp = 0;
  #isCourse = false;
  #checksum = 0;
  /** They wait for the checksum, as any of them may be what is damaged. */
  readonly #points: Point[] = [];

  constructor(found: Findings) {
    this.#found = found;
    found.unit = 'record';
    found.index = 0;
  }

  get isInFile(): boolean {
    return Boolean(this.#left);
  }

  /** Reads the one part that `bytes` opens with, and gives its size, or 0 if it is not all there. */
  take(bytes: Buffer): number {
    const size = this.#takePart(bytes);
    this.#checksum = crc16(bytes.subarray(0, size), this.#checksum);
    return size;
  }

  addPoints(): void {
    const found = this.#found;
    const reached = found.index;
    for (const { index, position, time, accuracy, speed } of this.#points.splice(0)) {
      found.index = index;
      const fix = found.addFix(position, time);
      if (fix) Object.assign(fix, { accuracy, speed });
    }
    found.index = reached;
  }

  #takeChecksum(bytes: Buffer): number {
    if (bytes.length < CHECKSUM_BYTES) return 0;
    const stated = bytes.readUInt16LE(0);
    // A program that works out no checksum leaves 0.
    if (stated !== 0 && stated !== this.#checksum) throw this.#damaged();
    this.addPoints();
    this.#left = undefined;
    return CHECKSUM_BYTES;
  }

  #takePart(bytes: Buffer): number {
    if (this.#left === undefined) return this.#takeHeader(bytes);
    if (this.#left === 0) return this.#takeChecksum(bytes);
    const [header] = bytes;
    if (header === undefined) return 0;
    const size = (header & 0xc0) === 0x40 ? this.#takeDefinition(header, bytes) : this.#takeMessage(header, bytes);
    this.#left -= size;
    if (this.#left < 0) throw this.#damaged();
    return size;
  }

  #takeHeader(bytes: Buffer): number {
    if (bytes.length < SHORTEST_HEADER + CHECKSUM_BYTES) return 0;
    // Some devices pad the file after its end.
    if (!isFit(bytes)) return bytes.length;
    // A device that lost power never wrote the size.
    this.#left = bytes.readUInt32LE(4) || Number.POSITIVE_INFINITY;
    this.#definitions.clear();
    this.#checksum = 0;
    this.#isCourse = false;
    return bytes.readUInt8(0);
  }

  #takeDefinition(header: number, bytes: Buffer): number {
    const fieldsEnd = 6 + 3 * (bytes[5] ?? 0);
    const end = header & 0x20 ? fieldsEnd + 1 + 3 * (bytes[fieldsEnd] ?? 0) : fieldsEnd;
    if (bytes.length < end) return 0;
    const isLittleEndian = bytes[2] === 0;
    const message = isLittleEndian ? bytes.readUInt16LE(3) : bytes.readUInt16BE(3);
    const definition: Definition = { message, isLittleEndian, fields: new Map(), size: 1 };
    for (let at = 6; at < fieldsEnd; at += 3) {
      const size = bytes.readUInt8(at + 1);
      definition.fields.set(bytes.readUInt8(at), { at: definition.size, size });
      definition.size += size;
    }
    // Fields that apps add only take up room.
    for (let at = fieldsEnd + 1; at < end; at += 3) definition.size += bytes.readUInt8(at + 1);
    this.#definitions.set(header & 0x0f, definition);
    return end;
  }

  #takeMessage(header: number, bytes: Buffer): number {
    const hasShortTime = header >= 0x80;
    const definition = this.#definitions.get(hasShortTime ? (header >> 5) & 3 : header & 0x0f);
    if (!definition) throw this.#damaged();
    if (bytes.length < definition.size) return 0;
    const field = (number: number, size: number): number | undefined => unsignedOf(bytes, definition, number, size);
    // A short time is the last five bits of the timestamp, which only goes forward.
    const time = hasShortTime ? this.#timestamp + ((header - this.#timestamp) & 0x1f) : field(TIMESTAMP, 4);
    this.#timestamp = time ?? this.#timestamp;
    if (definition.message === FILE_ID.message) this.#isCourse = field(FILE_ID.type, 1) === FILE_ID.course;
    if (definition.message === RECORD.message) this.#addRecord(field, time);
    return definition.size;
  }

  #addRecord(field: (number: number, size: number) => number | undefined, time = 0): void {
    const found = this.#found;
    found.index++;
    if (this.#isCourse) {
      found.skip('a point of a planned route');
      return;
    }
    const [lat, lon] = [degreesOf(field(RECORD.lat, 4)), degreesOf(field(RECORD.lon, 4))];
    const position = lat === undefined || lon === undefined ? undefined : { lat, lon };
    const millimetresASecond = field(RECORD.enhancedSpeed, 4) ?? field(RECORD.speed, 2);
    const count = this.#points.push({
      index: found.index,
      position,
      time: time >= LEAST_DATED ? time + EPOCH_SECONDS : undefined,
      accuracy: field(RECORD.accuracy, 1) || undefined,
      speed: millimetresASecond === undefined ? undefined : millimetresASecond / 1000,
    });
    if (count > LIMITS.trackPoints) {
      throw found.refusal(`the activity has more than the limit of ${LIMITS.trackPoints.toLocaleString('en')} points.`);
    }
  }

  #damaged(): Error {
    return this.#found.refusal('the FIT data is damaged.');
  }
}

/** CRC-16/ARC, carried on from `before`. */
function crc16(bytes: Buffer, before: number): number {
  let crc = before;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >> 1) ^ 0xa001 : crc >> 1;
  }
  return crc;
}

/** A field with every bit set has no value. */
function unsignedOf(bytes: Buffer, definition: Definition, number: number, size: number): number | undefined {
  const field = definition.fields.get(number);
  if (field?.size !== size) return undefined;
  const value = definition.isLittleEndian ? bytes.readUIntLE(field.at, size) : bytes.readUIntBE(field.at, size);
  return value === 256 ** size - 1 ? undefined : value;
}

/** A signed field has no value at its greatest. Seven decimals are as fine as a semicircle. */
function degreesOf(semicircles: number | undefined): number | undefined {
  if (semicircles === undefined || semicircles === 0x7fff_ffff) return undefined;
  return Math.round((semicircles | 0) * DEGREES_A_SEMICIRCLE * 1e7) / 1e7;
}
