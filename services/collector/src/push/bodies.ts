import type { IncomingMessage } from 'node:http';
import { MINUTE, SECOND } from '@sojourn/core/time/time';
import { Slots } from '@sojourn/runtime/slots';
import type { Allowance } from './allowance.ts';

const MOST_BYTES_IN_HAND = 64 * 1024 * 1024;
const MOST_BYTES_A_DEVICE = 8 * 1024 * 1024;
/** The largest batch that an app sends takes about a minute over the slowest mobile link. */
const SLOWEST_BODY_MS = 2 * MINUTE;
const SWEEP_EVERY_MS = 10 * SECOND;

type Outcome = 'whole' | 'too-large' | 'no-room' | 'cut-off';

interface Pool {
  bytes: number;
  /** Counts the sweeps, which is cheaper than reading the clock for each body. */
  sweeps: number;
  inHand: Slots<Body>;
}

/** One upload's body. It counts against the process's memory, and its device's, until it is released. */
export class Body {
  /** A promise only where some of the body is still to come. */
  readonly outcome: Outcome | Promise<Outcome>;
  readonly request: IncomingMessage;
  readonly startedAtSweep: number;
  readonly #pool: Pool;
  readonly #allowance: Allowance;
  readonly #slot: number;
  #chunks: Buffer[] = [];
  #bytes = 0;
  #fate: Outcome = 'whole';

  constructor(pool: Pool, request: IncomingMessage, maxBytes: number, allowance: Allowance) {
    this.request = request;
    this.startedAtSweep = pool.sweeps;
    this.#pool = pool;
    this.#allowance = allowance;
    allowance.uploadsInHand++;
    this.#slot = pool.inHand.add(this);
    this.outcome = request.destroyed ? 'cut-off' : request.complete ? this.#take(maxBytes) : this.#await(maxBytes);
  }

  get bytes(): number {
    return this.#bytes;
  }

  text(): string {
    const chunks = this.#chunks;
    return (chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)).toString();
  }

  release(): void {
    this.#hold(-this.#bytes);
    this.#allowance.uploadsInHand--;
    this.#pool.inHand.take(this.#slot);
  }

  #take(maxBytes: number): Outcome {
    for (let chunk = this.request.read(); chunk !== null; chunk = this.request.read()) this.#add(chunk, maxBytes);
    return this.#fate;
  }

  #await(maxBytes: number): Promise<Outcome> {
    return new Promise((resolve) => {
      this.request.on('data', (chunk: Buffer) => this.#add(chunk, maxBytes));
      this.request.on('end', () => resolve(this.#fate));
      this.request.on('error', () => resolve('cut-off'));
    });
  }

  /** What cannot be kept is still read to its end, because an app that is cut off sends the same upload for ever. */
  #add(chunk: Buffer, maxBytes: number): void {
    if (this.#fate !== 'whole') return;
    this.#hold(chunk.length);
    this.#chunks.push(chunk);
    if (this.#bytes > maxBytes) this.#drop('too-large');
    else if (this.#pool.bytes > MOST_BYTES_IN_HAND || this.#allowance.bytesInHand > MOST_BYTES_A_DEVICE) {
      this.#drop('no-room');
    }
  }

  #drop(fate: Outcome): void {
    this.#fate = fate;
    this.#chunks = [];
    this.#hold(-this.#bytes);
  }

  #hold(bytes: number): void {
    this.#bytes += bytes;
    this.#pool.bytes += bytes;
    this.#allowance.bytesInHand += bytes;
  }
}

/** Reads request bodies within a bound on memory, and cuts off those that stall. */
export class Bodies {
  readonly #pool: Pool = { bytes: 0, sweeps: 0, inHand: new Slots() };
  readonly #sweeping = setInterval(() => this.#sweep(), SWEEP_EVERY_MS);

  read(request: IncomingMessage, maxBytes: number, allowance: Allowance): Body {
    return new Body(this.#pool, request, maxBytes, allowance);
  }

  stop(): void {
    clearInterval(this.#sweeping);
  }

  #sweep(): void {
    const oldest = ++this.#pool.sweeps - SLOWEST_BODY_MS / SWEEP_EVERY_MS;
    for (const { request, startedAtSweep } of this.#pool.inHand.all()) {
      if (startedAtSweep < oldest && !request.complete) request.destroy(new Error('The body stalled.'));
    }
  }
}
