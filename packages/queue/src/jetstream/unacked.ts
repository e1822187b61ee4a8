import type { Message } from '../port.ts';
import { type Link, REQUEST_TIMEOUT_MS } from './link.ts';
import type { Delivery } from './pull.ts';

type AckType = '+ACK' | '-NAK' | '+WPI';

/**
 * The deliveries that one consumer has had and not yet acked. A crash of the server can void them in two ways. It
 * rewinds the consumer, and NATS 2.10 and later never answer an ack from beyond its position. Or the stream loses its
 * tail and gives those sequences again, so that an old ack would delete a new message. So all are forgotten when the
 * connection is lost or an ack fails. Acking them then does nothing, and those that the stream holds come again.
 */
export class Unacked {
  readonly #link: Link;
  readonly #deliveries = new Map<number, Delivery>();
  readonly #onForgotten: () => void;
  readonly #stopListening: () => void;

  constructor(link: Link, onForgotten: () => void = () => {}) {
    this.#link = link;
    this.#onForgotten = onForgotten;
    this.#stopListening = link.onLoss(() => this.#forget());
  }

  get messages(): Message[] {
    return [...this.#deliveries.values()].map(({ message }) => message);
  }

  has({ sequence }: Message): boolean {
    return this.#deliveries.has(sequence);
  }

  add(delivery: Delivery): void {
    this.#deliveries.set(delivery.message.sequence, delivery);
  }

  remove(messages: Message[]): void {
    for (const { message } of this.#deliveriesOf(messages)) this.#deliveries.delete(message.sequence);
  }

  async ack(messages: Message[]): Promise<void> {
    try {
      await this.#send('+ACK', messages);
    } catch (error) {
      this.#forget();
      throw error;
    }
    this.remove(messages);
  }

  extend(messages: Message[]): Promise<void> {
    return this.#send('+WPI', messages);
  }

  release(): Promise<void> {
    return this.#send('-NAK', this.messages).finally(() => this.#deliveries.clear());
  }

  close(): void {
    this.#stopListening();
  }

  #forget(): void {
    this.#deliveries.clear();
    this.#onForgotten();
  }

  /** Matches on the publish time too, since a stream that lost its tail reuses sequence numbers. */
  #deliveriesOf(messages: Message[]): Delivery[] {
    return messages.flatMap(({ sequence, publishedAt }) => {
      const delivery = this.#deliveries.get(sequence);
      return delivery?.message.publishedAt === publishedAt ? delivery : [];
    });
  }

  /** Waits only for the last message's reply, as the server processes a connection's messages in order. */
  async #send(ackType: AckType, messages: Message[]): Promise<void> {
    const subjects = this.#deliveriesOf(messages).map(({ ackSubject }) => ackSubject);
    const last = subjects.pop();
    if (!last) return;
    const [{ connection }, payload] = [this.#link, Buffer.from(ackType)];
    await this.#link.call(() => {
      for (const subject of subjects) connection.publish(subject, payload);
      return connection.request(last, payload, { timeout: REQUEST_TIMEOUT_MS });
    });
  }
}
