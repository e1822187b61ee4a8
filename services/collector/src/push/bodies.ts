import type { IncomingMessage } from 'node:http';
import { MINUTE } from '@sojourn/core/time';
import type { Allowance } from './allowance.ts';

const MAX_BUFFERED_BYTES = 64 * 1024 * 1024;
const MAX_BUFFERED_BYTES_PER_DEVICE = 8 * 1024 * 1024;
/** The largest batch that an app sends takes about a minute over the slowest mobile link. */
const BODY_TIMEOUT_MS = 2 * MINUTE;

type Outcome = 'whole' | 'too-large' | 'sender-full' | 'pool-full' | 'cut-off';

/** Counts the bytes of all bodies that have not been released. */
export interface BufferPool {
  bufferedBytes: number;
}

function cutOff(request: IncomingMessage): void {
  request.destroy(new Error('The body stalled.'));
}

function moreOrClose(request: IncomingMessage): Promise<unknown> {
  return new Promise((resolve) => {
    const done = (): void => resolve(request.off('readable', done).off('close', done));
    request.on('readable', done).on('close', done);
  });
}

/** One upload's body. It counts against the process's memory, and its device's, until it is released. */
export class Body {
  bytes = 0;
  readonly #pool: BufferPool;
  readonly #allowance: Allowance;
  #chunks: Buffer[] = [];
  #outcome: Outcome = 'whole';
  #timeout: NodeJS.Timeout | undefined;

  constructor(pool: BufferPool, allowance: Allowance) {
    this.#pool = pool;
    this.#allowance = allowance;
    allowance.openUploads++;
  }

  async read(request: IncomingMessage, maxBytes: number): Promise<Outcome> {
    while (!request.readableAborted) {
      for (let chunk = request.read(); chunk !== null; chunk = request.read()) this.#add(chunk, maxBytes);
      if (request.complete) return this.#outcome;
      this.#timeout ??= setTimeout(cutOff, BODY_TIMEOUT_MS, request);
      await moreOrClose(request);
    }
    return 'cut-off';
  }

  text(): string {
    return Buffer.concat(this.#chunks).toString();
  }

  release(): void {
    clearTimeout(this.#timeout);
    this.#count(-this.bytes);
    this.#allowance.openUploads--;
  }

  /** What cannot be kept is still read to its end, because an app that is cut off sends the same upload for ever. */
  #add(chunk: Buffer, maxBytes: number): void {
    if (this.#outcome !== 'whole') return;
    this.#count(chunk.length);
    this.#chunks.push(chunk);
    if (this.bytes > maxBytes) this.#outcome = 'too-large';
    else if (this.#allowance.bufferedBytes > MAX_BUFFERED_BYTES_PER_DEVICE) this.#outcome = 'sender-full';
    else if (this.#pool.bufferedBytes > MAX_BUFFERED_BYTES) this.#outcome = 'pool-full';
    else return;
    this.#chunks = [];
    this.#count(-this.bytes);
  }

  #count(bytes: number): void {
    this.bytes += bytes;
    this.#pool.bufferedBytes += bytes;
    this.#allowance.bufferedBytes += bytes;
  }
}
