import { UnavailableError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import { Listeners } from '../listeners.ts';
import type { Backlog, OutgoingMessage, Queue, QueueName } from '../port.ts';
import { checkMessages, fullMessage, type QueueSettings } from '../settings.ts';
import { Link } from './link.ts';
import { readLog } from './log.ts';
import { JetStreamPartitions } from './partition-consumer.ts';
import { sharedConsumer } from './shared-consumer.ts';
import { durableFor, prepareStreams, streamOf, subjectOf } from './streams.ts';

const NOTICES = 'sojourn.notices';

async function store(link: Link, target: QueueName | 'log', messages: OutgoingMessage[]): Promise<void> {
  try {
    // No message id is sent: the store decides what is new, and some servers call a refused message a duplicate.
    await link.call(() =>
      Promise.all(messages.map(({ partition, body }) => link.client.publish(subjectOf(target, partition), body))),
    );
  } catch (error) {
    const full = target !== 'log' && error instanceof Error && error.message.includes('maximum bytes exceeded');
    throw full ? new UnavailableError(fullMessage(target)) : error;
  }
}

async function backlogOf(link: Link, queue: QueueName): Promise<Backlog> {
  const { messages, bytes, first_ts } = (await link.call(() => link.manager.streams.info(streamOf(queue)))).state;
  return { messages, bytes, oldestPublishedAt: messages > 0 ? Date.parse(first_ts) : null };
}

function notices(link: Link): Pick<Queue, 'announce' | 'listen'> {
  const [listeners, self] = [new Listeners(), newId()];
  link.connection.subscribe(NOTICES, {
    callback(error, msg) {
      if (error) return;
      const [sender, topic, text] = msg.json<[string, string, string]>();
      if (sender !== self) listeners.tell(topic, text);
    },
  });
  return {
    listen: (topic, listener) => listeners.add(topic, listener),
    async announce(topic, text) {
      listeners.tell(topic, text);
      await link.call(async () => link.connection.publish(NOTICES, JSON.stringify([self, topic, text])));
      await link.flush();
    },
  };
}

export async function openJetStreamQueue(urls: string, settings: QueueSettings): Promise<Queue> {
  const link = await Link.open(urls);
  // Subscribed before the requests below, whose answers then show that the server knows of it.
  const { announce, listen } = notices(link);
  const { partitions, retentionMs } = await prepareStreams(link, settings).catch(async (error) => {
    await link.close();
    throw error;
  });
  const publish = async (target: QueueName | 'log', messages: OutgoingMessage[]): Promise<void> => {
    checkMessages(target, messages, partitions);
    await store(link, target, messages);
  };
  return {
    partitions,
    log: {
      retentionMs,
      append: (entries) => publish('log', entries),
      read: (query) => readLog(link, query),
      trim: () => Promise.resolve(),
    },
    publish,
    consume: (queue) => sharedConsumer(link, durableFor(queue, 0, settings.leaseMs)),
    consumePartitions: async () => new JetStreamPartitions(link, settings.leaseMs),
    backlog: (queue) => backlogOf(link, queue),
    announce,
    listen,
    async ping() {
      await backlogOf(link, 'inputs');
    },
    close: () => link.close(),
  };
}
