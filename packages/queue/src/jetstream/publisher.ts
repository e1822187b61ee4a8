import { createInbox, type Msg } from '@nats-io/transport-node';
import type { OutgoingMessage, QueueName } from '../port.ts';
import type { Link } from './link.ts';
import { subjectOf } from './streams.ts';

export type Publish = (target: QueueName | 'log', messages: OutgoingMessage[]) => Promise<void>;

function refusalIn(answer: Msg): string | undefined {
  if (answer.data.length === 0) return 'no server holds the stream';
  const { seq, error } = answer.json<{ seq?: number; error?: { description: string } }>();
  return error?.description ?? (seq ? undefined : 'a message was not stored');
}

/**
 * Publishes and waits until the stream has confirmed every message. A call has one reply subject and one timer, where
 * the client's own `publish` has them for each message. It sends no message ids: the store decides what is new.
 */
export function publisher(link: Link): Publish {
  const inbox = createInbox();
  const calls = new Map<string, (answer: Msg) => void>();
  let callsMade = 0;
  link.connection.subscribe(`${inbox}.*`, {
    callback: (error, answer) => void (error || calls.get(answer.subject)?.(answer)),
  });

  return async (target, messages) => {
    if (messages.length === 0) return;
    const options = { reply: `${inbox}.${callsMade++}` };
    const send = (resolve: () => void, reject: (error: Error) => void): void => {
      let unconfirmed = messages.length;
      calls.set(options.reply, (answer) => {
        const refusal = refusalIn(answer);
        if (refusal) reject(new Error(refusal));
        else if (--unconfirmed === 0) resolve();
      });
      for (const { partition, body } of messages) link.connection.publish(subjectOf(target, partition), body, options);
    };
    await link.call(() => new Promise<void>(send)).finally(() => calls.delete(options.reply));
  };
}
