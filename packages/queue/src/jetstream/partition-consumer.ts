import { Notifier } from '../notifier.ts';
import type { Message, PartitionConsumer } from '../port.ts';
import { MAX_BATCH_BYTES } from '../settings.ts';
import type { Link } from './link.ts';
import { PartitionReader } from './partition-reader.ts';
import type { Delivery } from './pull.ts';
import { durableFor } from './streams.ts';
import { Unacked } from './unacked.ts';

/** Merges its partitions' messages into batches. Each partition has a durable consumer, which outlives its owners. */
export class JetStreamPartitions implements PartitionConsumer {
  readonly #link: Link;
  readonly #leaseMs: number;
  readonly #readers = new Map<number, PartitionReader>();
  /** Waiting or taken. */
  readonly #unacked: Unacked;
  readonly #notifier = new Notifier();
  #waiting: Delivery[] = [];
  #failure: unknown;

  constructor(link: Link, leaseMs: number) {
    this.#link = link;
    this.#leaseMs = leaseMs;
    this.#unacked = new Unacked(link, () => this.#startOver());
  }

  async assign(partitions: number[]): Promise<void> {
    const kept = new Set(partitions);
    const lost = [...this.#readers].filter(([partition]) => !kept.has(partition));
    for (const [partition] of lost) this.#readers.delete(partition);
    if (lost.length > 0) {
      this.#waiting = this.#waiting.filter(({ message }) => kept.has(message.partition));
      this.#unacked.remove(this.#unacked.messages.filter(({ partition }) => !kept.has(partition)));
    }
    for (const partition of kept)
      if (!this.#readers.has(partition)) this.#readers.set(partition, this.#read(partition));
    await Promise.all(lost.map(([, reader]) => reader.stop()));
  }

  async take(max: number, signal: AbortSignal): Promise<Message[]> {
    // Readers retry by themselves, so only a failure during this wait is reported.
    this.#failure = undefined;
    while (this.#waiting.length === 0 && !signal.aborted) {
      if (this.#failure) throw this.#failure;
      await this.#notifier.wait(this.#notifier.count, signal);
    }
    if (signal.aborted) return [];
    const messages: Message[] = [];
    let bytes = 0;
    for (const delivery of this.#waiting) {
      if (messages.length === max || bytes >= MAX_BATCH_BYTES) break;
      messages.push(delivery.message);
      bytes += delivery.bytes;
      this.#readers.get(delivery.message.partition)?.taken(delivery);
    }
    this.#waiting.splice(0, messages.length);
    return messages;
  }

  ack(messages: Message[]): Promise<void> {
    return this.#unacked.ack(messages);
  }

  extend(messages: Message[]): Promise<void> {
    return this.#unacked.extend(messages);
  }

  close(): Promise<void> {
    this.#unacked.close();
    return this.assign([]);
  }

  /** Reads each partition as a new owner would. */
  #startOver(): void {
    this.#waiting = [];
    for (const [partition, reader] of this.#readers) {
      void reader.stop();
      this.#readers.set(partition, this.#read(partition));
    }
  }

  #read(partition: number): PartitionReader {
    const offer = (delivery: Delivery): boolean => {
      if (this.#unacked.has(delivery.message)) return false;
      this.#unacked.add(delivery);
      this.#waiting.push(delivery);
      this.#notifier.notify();
      return true;
    };
    return new PartitionReader(this.#link, durableFor('inputs', partition, this.#leaseMs), offer, (error) => {
      this.#failure = error;
      this.#notifier.notify();
    });
  }
}
