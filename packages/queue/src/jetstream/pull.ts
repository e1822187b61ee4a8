import { createInbox, type Msg, nanos } from '@nats-io/transport-node';
import { MAX_BODY_BYTES, type Message } from '../port.ts';
import type { Link } from './link.ts';
import { partitionOf } from './streams.ts';

// Shorter than any lease, so that a frozen process has no request open by the time its work passes to another.
const WAIT_MS = 5000;
const SILENCE_MS = 2000;
/** The least that a pull may ask for: the largest message, with its subjects. */
export const LEAST_PULL_BYTES = MAX_BODY_BYTES + 1024;

export interface Delivery {
  message: Message;
  bytes: number;
  ackSubject: string;
}

export interface Pulled extends Delivery {
  /** Counts every delivery that the consumer has made, to anyone. */
  deliveryNumber: number;
}

export interface Pull {
  stream: string;
  name: string;
  batch: number;
  maxBytes: number;
  /** Whether to wait a while for messages, or take only what is there. */
  wait: boolean;
  signal?: AbortSignal;
}

function pulled(msg: Msg): Pulled {
  const ackSubject = msg.reply ?? '';
  // $JS.ACK.[domain.account.]stream.consumer.tries.sequence.delivery.time.pending
  const tokens = ackSubject.split('.');
  const at = tokens.length === 9 ? 5 : 7;
  const message = {
    partition: partitionOf(msg.subject),
    body: msg.string(),
    sequence: Number(tokens[at]),
    publishedAt: Number(tokens[at + 2]?.slice(0, -6)),
  };
  return { message, bytes: msg.data.length, ackSubject, deliveryNumber: Number(tokens[at + 1]) };
}

/** The subject that settles a message which was delivered to someone else. The server reads only its sequence. */
export function ackSubjectFor(stream: string, name: string, sequence: number): string {
  return `$JS.ACK.${stream}.${name}.1.${sequence}.0.0.0`;
}

function isNormalEnd(status: Msg): boolean {
  const { code, description = '' } = status.headers ?? {};
  return code === 404 || code === 408 || (code === 409 && /MaxBytes|Batch Completed/i.test(description));
}

/** How many messages answer a request, by the status that ends it. In a cluster that status can overtake them. */
function messagesSent(status: Msg, batch: number): number {
  const unfilled = status.headers?.get('Nats-Pending-Messages');
  return unfilled ? batch - Number(unfilled) : 0;
}

/**
 * One pull request, whose messages go to `receive` as they arrive. It fails where the server went silent or the
 * consumer moved, and messages may then have been lost on the way. The client's own `consume` hides both, and holds
 * messages where they cannot be renewed or released.
 */
export async function pull(link: Link, request: Pull, receive: (delivery: Pulled) => void): Promise<void> {
  const { stream, name, batch, maxBytes, wait, signal } = request;
  if (signal?.aborted) return;
  let cleanUp = (): void => {};
  const ended = link.call(
    () =>
      new Promise<void>((resolve, reject) => {
        let [received, expected] = [0, batch];
        const inbox = link.connection.subscribe(createInbox(), {
          callback(error, msg) {
            if (error) return reject(error);
            if (msg.reply) {
              receive(pulled(msg));
              received++;
            } else if (isNormalEnd(msg)) {
              expected = messagesSent(msg, batch);
            } else {
              return reject(new Error(`pull status ${msg.headers?.code}`));
            }
            if (received >= expected) resolve();
          },
        });
        // Draining hands over what is already on its way, which would otherwise wait out a lease.
        const abort = (): void => void inbox.drain().then(resolve, reject);
        signal?.addEventListener('abort', abort);
        cleanUp = () => {
          signal?.removeEventListener('abort', abort);
          inbox.unsubscribe();
        };
        const body = { batch, max_bytes: maxBytes, ...(wait ? { expires: nanos(WAIT_MS) } : { no_wait: true }) };
        const subject = `$JS.API.CONSUMER.MSG.NEXT.${stream}.${name}`;
        link.connection.publish(subject, JSON.stringify(body), { reply: inbox.getSubject() });
      }),
    (wait ? WAIT_MS : 0) + SILENCE_MS,
  );
  await ended.finally(() => cleanUp());
}
