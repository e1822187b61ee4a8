import { AckPolicy, type ConsumerConfig, DeliverPolicy } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { UnavailableError } from '@sojourn/runtime/errors';
import type { LogQuery, Message } from '../port.ts';
import { MAX_BATCH_BYTES } from '../settings.ts';
import type { Link } from './link.ts';
import { type Pulled, pull } from './pull.ts';
import { streamOf, streamState, subjectOf } from './streams.ts';

const PAGE_MESSAGES = 1000;
// The server removes the consumer of a reader that died after this long.
const ABANDONED_AFTER_MS = 30 * 60_000;

function readerConfig({ fromTime, fromSequence, partition }: LogQuery): Partial<ConsumerConfig> {
  return {
    ...(fromTime
      ? { deliver_policy: DeliverPolicy.StartTime, opt_start_time: new Date(fromTime).toISOString() }
      : { deliver_policy: DeliverPolicy.StartSequence, opt_start_seq: Math.max(1, fromSequence ?? 1) }),
    filter_subject: subjectOf('log', partition ?? '*'),
    ack_policy: AckPolicy.None,
    inactive_threshold: nanos(ABANDONED_AFTER_MS),
    mem_storage: true,
    num_replicas: 1,
  };
}

/** Reads through a temporary consumer, and fails rather than skip an entry. */
export async function* readLog(link: Link, query: LogQuery): AsyncGenerator<Message[]> {
  const { consumers } = link.manager;
  const stream = streamOf('log');
  const last = (await streamState(link, stream)).last_seq;
  const first = query.fromSequence ?? 0;
  if (first > last) return;
  const { name } = await link.call(() => consumers.add(stream, readerConfig(query)));
  try {
    for (let received = 0, reached = 0; reached < last; ) {
      const page: Pulled[] = [];
      const request = { stream, name, batch: PAGE_MESSAGES, maxBytes: MAX_BATCH_BYTES, wait: false };
      await pull(link, request, (entry) => page.push(entry));
      const end = page.at(-1);
      received += page.length;
      const sent = end?.deliveryNumber ?? (await link.call(() => consumers.info(stream, name))).delivered.consumer_seq;
      if (sent !== received) throw new UnavailableError('NATS lost part of the log on the way. Read it again.');
      if (!end) return;
      reached = end.message.sequence;
      const entries = page
        .map(({ message }) => message)
        .filter(({ sequence }) => sequence >= first && sequence <= last);
      if (entries.length > 0) yield entries;
    }
  } finally {
    await link.call(() => consumers.delete(stream, name)).catch(() => {});
  }
}
