import { messageOf, UnavailableError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import { Listeners } from '../listeners.ts';
import type { Backlog, Progress, Queue, QueueName } from '../port.ts';
import { checkMessages, fullMessage, type QueueSettings } from '../settings.ts';
import { Link } from './link.ts';
import { readLog } from './log.ts';
import { JetStreamPartitions } from './partition-consumer.ts';
import { type Publish, publisher } from './publisher.ts';
import { sharedConsumer } from './shared-consumer.ts';
import { durableFor, prepareStreams, streamOf, streamState } from './streams.ts';

const NOTICES = 'sojourn.notices';

async function backlogOf(link: Link, queue: QueueName): Promise<Backlog> {
  const { messages, bytes, first_ts } = await streamState(link, streamOf(queue));
  return { messages, bytes, oldestPublishedAt: messages > 0 ? Date.parse(first_ts) : null };
}

async function progressOf(link: Link, queue: QueueName): Promise<Progress> {
  const { messages, first_seq, last_seq } = await streamState(link, streamOf(queue));
  return { published: last_seq, finished: messages > 0 ? first_seq - 1 : last_seq };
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
  const send = publisher(link);
  const publish: Publish = async (target, messages) => {
    checkMessages(target, messages, partitions);
    await send(target, messages).catch((error) => {
      const full = target !== 'log' && messageOf(error).includes('maximum bytes exceeded');
      throw full ? new UnavailableError(fullMessage(target)) : error;
    });
  };
  return {
    partitions,
    log: {
      retentionMs,
      append: (entries) => publish('log', entries),
      read: (query) => readLog(link, query),
      trim: () => Promise.resolve(),
      async purge() {
        await link.call(() => link.manager.streams.purge(streamOf('log')));
      },
    },
    publish,
    consume: (queue) => sharedConsumer(link, durableFor(queue, 0, settings.leaseMs)),
    consumePartitions: async () => new JetStreamPartitions(link, settings.leaseMs),
    backlog: (queue) => backlogOf(link, queue),
    progress: (queue) => progressOf(link, queue),
    announce,
    listen,
    async ping() {
      await backlogOf(link, 'inputs');
    },
    close: () => link.close(),
  };
}
