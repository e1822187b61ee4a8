import { Packr, RESET_BUFFER_MODE, REUSE_BUFFER_MODE } from 'msgpackr/pack';

const CHUNK_BYTES = 2 ** 20;
const LENGTH_BYTES = 4;
/** Addresses count in these, which keeps them small integers. */
const UNIT_BYTES = 16;
const UNITS_A_CHUNK = CHUNK_BYTES / UNIT_BYTES;

/** Says where a value lies. After `remove` it will name another value, so it must have one holder. */
export type Address<Value> = number & { readonly of?: Value };

/** Rounds up by at most a quarter, so that values of about one size reuse each other's slots. */
function slotBytes(length: number): number {
  const step = Math.max(UNIT_BYTES, (1 << (31 - Math.clz32(length))) >> 2);
  return Math.ceil((LENGTH_BYTES + length) / step) * step;
}

/**
 * A slab allocator for plain data, as MessagePack. Every collection of young garbage visits each page of V8's heap, and
 * a full one each object, so what is kept for half a million users must lie outside it.
 */
export class OffHeap {
  /** The names of fields are kept once, for all objects that have the same ones. A value's strings are decoded as one. */
  readonly #packr = new Packr({ structures: [], maxSharedStructures: 1000, bundleStrings: true });
  readonly #chunks: Buffer[] = [];
  readonly #freeBySize = new Map<number, number[]>();
  #usedOfLastChunk = CHUNK_BYTES;

  add<Value>(value: Value): Address<Value> {
    const packed = this.#packr.pack(value, REUSE_BUFFER_MODE | RESET_BUFFER_MODE);
    const { start, end } = packed as Buffer & { start: number; end: number };
    const size = slotBytes(end - start);
    const address = this.#freeBySize.get(size)?.pop() ?? this.#newSlot(size);
    const chunk = this.#chunkOf(address);
    packed.copy(chunk, chunk.writeUInt32LE(end - start, offsetOf(address)), start, end);
    return address;
  }

  /** A new copy each time. */
  get<Value>(address: Address<Value>): Value {
    const start = offsetOf(address) + LENGTH_BYTES;
    return this.#packr.unpack(this.#chunkOf(address), { start, end: start + this.#lengthAt(address) });
  }

  remove(address: Address<unknown>): void {
    const size = this.bytesAt(address);
    const free = this.#freeBySize.get(size);
    if (free) free.push(address);
    else this.#freeBySize.set(size, [address]);
  }

  bytesAt(address: Address<unknown>): number {
    return slotBytes(this.#lengthAt(address));
  }

  #lengthAt(address: number): number {
    return this.#chunkOf(address).readUInt32LE(offsetOf(address));
  }

  #chunkOf(address: number): Buffer {
    return this.#chunks[Math.floor(address / UNITS_A_CHUNK)] as Buffer;
  }

  #newSlot(size: number): number {
    if (this.#usedOfLastChunk + size > CHUNK_BYTES) {
      this.#chunks.push(Buffer.allocUnsafeSlow(Math.max(CHUNK_BYTES, size)));
      this.#usedOfLastChunk = 0;
    }
    this.#usedOfLastChunk += size;
    return (this.#chunks.length - 1) * UNITS_A_CHUNK + (this.#usedOfLastChunk - size) / UNIT_BYTES;
  }
}

function offsetOf(address: number): number {
  return (address % UNITS_A_CHUNK) * UNIT_BYTES;
}
