import { setTimeout as sleep } from 'node:timers/promises';
import { Notifier } from '../notifier.ts';
import type { Link } from './link.ts';
import { ackSubjectFor, type Delivery, LEAST_PULL_BYTES, type Pulled, pull } from './pull.ts';
import { type Durable, durableInfo, partitionOf, removeDurable, streamState } from './streams.ts';

// It pulls again once less than this is waiting to be taken, so a partition holds under 1 MB.
const LOW_MESSAGES = 128;
const LOW_BYTES = 256 * 1024;
const PULL_MESSAGES = 256;
const RETRY_MS = 500;

/**
 * Reads one partition in order. JetStream redelivers out of order once a delivery is lost, as to an earlier owner or a
 * dead connection. But the consumer numbers its deliveries, and the stream holds all unacked messages. So at the start,
 * and at any gap in the numbers, this reads the stream directly up to the consumer's position before it pulls again.
 */
export class PartitionReader {
  readonly #link: Link;
  readonly #durable: Durable;
  readonly #offer: (delivery: Delivery) => boolean;
  readonly #stopping = new AbortController();
  readonly #onFailure: (error: unknown) => void;
  readonly #room = new Notifier();
  readonly #finished: Promise<void>;
  #waiting = { messages: 0, bytes: 0 };
  #nextDeliveryNumber: number | undefined;

  /** `offer` says whether the delivery was new, and now waits to be taken. */
  constructor(
    link: Link,
    durable: Durable,
    offer: (delivery: Delivery) => boolean,
    onFailure: (error: unknown) => void,
  ) {
    this.#link = link;
    this.#durable = durable;
    this.#offer = offer;
    this.#onFailure = onFailure;
    this.#finished = this.#run();
  }

  taken({ bytes }: Delivery): void {
    this.#waiting.messages--;
    this.#waiting.bytes -= bytes;
    if (this.#hasRoom()) this.#room.notify();
  }

  /** `offer` is not called again after this call. */
  stop(): Promise<void> {
    this.#stopping.abort();
    return this.#finished;
  }

  async #run(): Promise<void> {
    const { signal } = this.#stopping;
    while (!signal.aborted && !this.#link.connection.isClosed()) {
      try {
        await (this.#nextDeliveryNumber === undefined ? this.#catchUp() : this.#pull());
      } catch (error) {
        this.#onFailure(error);
        this.#nextDeliveryNumber = undefined;
        await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
      }
    }
  }

  async #catchUp(): Promise<void> {
    const { stream, name, subject } = this.#durable;
    const { delivered } = await durableInfo(this.#link, this.#durable);
    // The stream has lost its tail, and the consumer would pass over the messages that get those sequences next.
    if (delivered.stream_seq > (await streamState(this.#link, stream)).last_seq) {
      return removeDurable(this.#link, this.#durable);
    }
    for (let seq = 1; seq <= delivered.stream_seq && (await this.#whenRoom()); ) {
      // The client's types leave out `next_by_subj`, which servers have had since 2.9.
      const query = { seq, next_by_subj: subject };
      const stored = await this.#link.call(() => this.#link.manager.streams.getMessage(stream, query));
      if (!stored || stored.seq > delivered.stream_seq) break;
      const { seq: sequence, time, data } = stored;
      const message = { partition: partitionOf(subject), body: stored.string(), sequence, publishedAt: time.getTime() };
      this.#accept({ message, bytes: data.length, ackSubject: ackSubjectFor(stream, name, sequence) });
      seq = sequence + 1;
    }
    this.#nextDeliveryNumber = delivered.consumer_seq + 1;
  }

  async #pull(): Promise<void> {
    if (!(await this.#whenRoom())) return;
    const ending = new AbortController();
    const end = (): void => ending.abort();
    const receive = (delivery: Pulled): void => {
      if (delivery.deliveryNumber === this.#nextDeliveryNumber) {
        this.#nextDeliveryNumber++;
        this.#accept(delivery);
      } else {
        this.#nextDeliveryNumber = undefined;
        end();
      }
    };
    const request = { batch: PULL_MESSAGES, maxBytes: LEAST_PULL_BYTES, wait: true, signal: ending.signal };
    this.#stopping.signal.addEventListener('abort', end);
    await pull(this.#link, { ...this.#durable, ...request }, receive).finally(() =>
      this.#stopping.signal.removeEventListener('abort', end),
    );
  }

  #accept(delivery: Delivery): void {
    if (this.#stopping.signal.aborted || !this.#offer(delivery)) return;
    this.#waiting.messages++;
    this.#waiting.bytes += delivery.bytes;
  }

  #hasRoom(): boolean {
    return this.#waiting.messages < LOW_MESSAGES && this.#waiting.bytes < LOW_BYTES;
  }

  /** False where it was stopped instead. */
  async #whenRoom(): Promise<boolean> {
    const { signal } = this.#stopping;
    while (!this.#hasRoom() && !signal.aborted) await this.#room.wait(this.#room.count, signal);
    return !signal.aborted;
  }
}
