import { DAY, SECOND } from '@sojourn/core/time';
import { batched } from '@sojourn/runtime/batched';
import type { HostGuard } from '@sojourn/runtime/host-guard';
import { type BrokerLink, openBroker } from '@sojourn/runtime/mqtt-client';
import type { Failure } from '../poll/ask.ts';
import { type BrokerConnection, brokerFailure, brokerOf } from './broker.ts';

const CONNECT_TIMEOUT_MS = 10 * SECOND;
const CLEAR_TIMEOUT_MS = 3 * SECOND;
const KEEPALIVE_SECONDS = 30;
/** As far back as a polled source catches up. */
const SESSION_SECONDS = (7 * DAY) / SECOND;
/** How many messages the broker may send ahead of their acks, which is how many can share one durable write. */
const MAX_UNACKED = 500;
/** Past this, reading stops. Messages of QoS 0 know no other limit. */
const MAX_HELD_BYTES = 2 * 1024 * 1024;
const BYTES_PER_MESSAGE = 1024;
/** MQTT 5's option to send no retained message on subscribing. */
const NO_RETAINED = 2;
const PUBACK = 0x40;
/** The library acks a message before it reads the next, unless its handler gives an error. */
const ACK_LATER = new Error('The message is acknowledged later.');

/** What a broker keeps for one source, also while Sojourn is away. */
export interface Session {
  guard: HostGuard;
  connection: BrokerConnection;
  clientId: string;
  topic: string;
}

export interface Receiver {
  signal: AbortSignal;
  onSubscribed(): void;
  /** Gets new messages in order, one batch at a time, which is acked once this resolves. Rejects only after `signal`. */
  take(payloads: (Buffer | string)[]): Promise<void>;
}

type Packet = Parameters<BrokerLink['client']['handleMessage']>[0];

function ackOf({ qos, messageId = 0 }: Packet): number[] {
  return qos === 1 ? [PUBACK, 2, messageId >> 8, messageId & 0xff] : [];
}

/** Gives a function that waits for the messages in hand. */
function handleMessages({ client }: BrokerLink, topics: string[], { take }: Receiver): () => Promise<void> {
  const enqueue = batched<Packet, never>(async (packets) => {
    await take(packets.filter(({ topic, retain }) => !retain && topics.includes(topic)).map(({ payload }) => payload));
    const acks = packets.flatMap(ackOf);
    if (acks.length > 0 && client.stream.writable) client.stream.write(Buffer.from(acks));
    return [];
  }, MAX_UNACKED);
  let heldBytes = 0;
  let taken = Promise.resolve();
  client.handleMessage = (packet, next) => {
    const bytes = (packet.length ?? 0) + BYTES_PER_MESSAGE;
    const isFull = heldBytes + bytes > MAX_HELD_BYTES;
    heldBytes += bytes;
    taken = enqueue([packet]).then(
      () => {
        heldBytes -= bytes;
        if (isFull) next(ACK_LATER);
      },
      () => {},
    );
    if (!isFull) next(ACK_LATER);
  };
  return () => taken;
}

/** Holds the session's connection until it fails, or until the receiver's signal, which gives undefined. */
export async function receive(session: Session, receiver: Receiver): Promise<Failure | undefined> {
  const { guard, connection, clientId, topic } = session;
  const { signal } = receiver;
  const topics = [topic, `${topic}/event`];
  let link: BrokerLink | undefined;
  let inHand: (() => Promise<void>) | undefined;
  signal.addEventListener('abort', () => link?.close(), { once: true });
  try {
    link = await openBroker(guard, brokerOf(connection), {
      timeoutMs: CONNECT_TIMEOUT_MS,
      clientId,
      clean: false,
      keepalive: KEEPALIVE_SECONDS,
      properties: { sessionExpiryInterval: SESSION_SECONDS, receiveMaximum: MAX_UNACKED },
    });
    if (signal.aborted) link.close();
    inHand = handleMessages(link, topics, receiver);
    await link.accepted;
    // The answer to subscribing may come behind a backlog, so from here on the keepalive finds a dead connection.
    link.cancelTimeout();
    await Promise.race([link.broken, link.client.subscribeAsync(topics, { qos: 1, rh: NO_RETAINED })]);
    receiver.onSubscribed();
    return await link.broken;
  } catch (error) {
    return signal.aborted ? undefined : brokerFailure(error);
  } finally {
    link?.close();
    // A broker that has crashed may not have these any more.
    await inHand?.();
  }
}

/** Has the broker drop the subscription and what it holds. Where it cannot be reached, the session expires. */
export async function clearSession({ guard, connection, clientId }: Session): Promise<void> {
  const options = { timeoutMs: CLEAR_TIMEOUT_MS, clientId, clean: true };
  const link = await openBroker(guard, brokerOf(connection), options).catch(() => {});
  await link?.accepted.then(() => Promise.race([link.broken, link.client.endAsync()])).catch(() => {});
  link?.close();
}
