import { setTimeout as sleep } from 'node:timers/promises';
import {
  AckPolicy,
  type ConsumerInfo,
  DiscardPolicy,
  JetStreamApiCodes,
  JetStreamApiError,
  type JetStreamManager,
  RetentionPolicy,
  type StreamConfig,
  type StreamInfo,
  type StreamState,
} from '@nats-io/jetstream';
import { millis, nanos } from '@nats-io/transport-node';
import { InputError, messageOf, UnavailableError } from '@sojourn/runtime/errors';
import type { QueueName } from '../port.ts';
import { DEFAULT_LIMITS, FORMAT_VERSION, type Limits, type QueueSettings, refuseNewerFormat } from '../settings.ts';
import type { Link } from './link.ts';

type Target = QueueName | 'log';

const PREPARE_TRIES = 5;
const REMEDIES: Record<number, string> = {
  10023: 'NATS has too few servers or too little storage: see SOJOURN_NATS_REPLICAS and SOJOURN_QUEUE_MAX_MB.',
  10047: 'NATS has too little storage for three queues of SOJOURN_QUEUE_MAX_MB each.',
  10074: 'SOJOURN_NATS_REPLICAS above 1 needs a NATS cluster.',
};

export function streamOf(target: Target): string {
  return `SOJOURN_${target.toUpperCase()}`;
}

export function subjectOf(target: Target, partition: number | '*'): string {
  return `sojourn.${target}.${partition}`;
}

export function partitionOf(subject: string): number {
  return Number(subject.slice(subject.lastIndexOf('.') + 1));
}

function apiCode(error: unknown): number | undefined {
  return error instanceof JetStreamApiError ? error.code : undefined;
}

function limitsConfig(target: Target, { maxBytes, retentionMs, replicas }: Partial<Limits>): Partial<StreamConfig> {
  return {
    ...(replicas && { num_replicas: replicas }),
    // An age limit on a queue would drop messages that nobody has handled.
    ...(target === 'log' ? retentionMs && { max_age: nanos(retentionMs) } : maxBytes && { max_bytes: maxBytes }),
  };
}

function findOrCreate(manager: JetStreamManager, target: Target, settings: QueueSettings): Promise<StreamInfo> {
  return manager.streams.info(streamOf(target)).catch((error) => {
    if (apiCode(error) !== JetStreamApiCodes.StreamNotFound) throw error;
    return manager.streams.add({
      name: streamOf(target),
      subjects: [subjectOf(target, '*')],
      // Streams have no metadata before NATS 2.10.
      description: JSON.stringify({ format: FORMAT_VERSION, partitions: settings.partitions }),
      ...(target !== 'log' && { retention: RetentionPolicy.Workqueue, discard: DiscardPolicy.New }),
      ...limitsConfig(target, { ...DEFAULT_LIMITS, ...settings.limits }),
    });
  });
}

async function applyLimits(
  manager: JetStreamManager,
  target: Target,
  { config, state }: StreamInfo,
  limits: Partial<Limits>,
): Promise<StreamConfig> {
  const { maxBytes = config.max_bytes } = limits;
  // The server meets a lower limit by dropping messages, so lowering waits for a start with plenty of room.
  const wouldDrop = maxBytes < config.max_bytes && state.bytes > maxBytes / 2;
  const wanted = limitsConfig(target, wouldDrop ? { ...limits, maxBytes: undefined } : limits);
  const changed = Object.entries(wanted).some(([key, value]) => config[key as keyof StreamConfig] !== value);
  return changed ? (await manager.streams.update(config.name, wanted)).config : config;
}

async function prepareOnce(
  manager: JetStreamManager,
  settings: QueueSettings,
): Promise<{ partitions: number; retentionMs: number }> {
  const inputs = await findOrCreate(manager, 'inputs', settings);
  const { format, partitions } = JSON.parse(inputs.config.description ?? '');
  refuseNewerFormat(format);
  const prepare = async (target: Target): Promise<StreamConfig> =>
    applyLimits(manager, target, await findOrCreate(manager, target, { ...settings, partitions }), settings.limits);
  await applyLimits(manager, 'inputs', inputs, settings.limits);
  await prepare('deliveries');
  await prepare('polls');
  return { partitions, retentionMs: millis((await prepare('log')).max_age) };
}

/** Creates what is missing and gives the stored settings. A newer format is refused, and left as it is. */
export async function prepareStreams(
  { connection, manager }: Link,
  settings: QueueSettings,
): ReturnType<typeof prepareOnce> {
  for (let tries = 1; ; tries++) {
    try {
      return await prepareOnce(manager, settings);
    } catch (cause) {
      if (cause instanceof InputError) throw cause;
      if (!connection.info?.jetstream) throw new InputError('NATS has JetStream off. Start it with -js.');
      // Processes that start together race to create the streams, and a cluster may still be choosing its leaders.
      if (tries < PREPARE_TRIES) {
        await sleep(tries * 100);
        continue;
      }
      const remedy = REMEDIES[apiCode(cause) ?? 0];
      throw remedy
        ? new InputError(remedy)
        : new UnavailableError(`NATS cannot set up its streams: ${messageOf(cause)}.`);
    }
  }
}

export async function streamState(link: Link, stream: string): Promise<StreamState> {
  return (await link.call(() => link.manager.streams.info(stream))).state;
}

export interface Durable {
  stream: string;
  name: string;
  subject: string;
  leaseMs: number;
}

export function durableFor(queue: QueueName, partition: number, leaseMs: number): Durable {
  const name = queue === 'inputs' ? `partition-${partition}` : 'workers';
  return { stream: streamOf(queue), name, subject: subjectOf(queue, partition), leaseMs };
}

/** The consumer's state. It is created if need be. */
export function durableInfo(link: Link, { stream, name, subject, leaseMs }: Durable): Promise<ConsumerInfo> {
  const { consumers } = link.manager;
  return link.call(() =>
    consumers.info(stream, name).catch((error) => {
      if (apiCode(error) !== JetStreamApiCodes.ConsumerNotFound) throw error;
      return consumers.add(stream, {
        durable_name: name,
        filter_subject: subject,
        ack_policy: AckPolicy.Explicit,
        ack_wait: nanos(leaseMs),
        // Each reader limits its own unacked messages. With a shared limit, a dead reader's would block the others.
        max_ack_pending: -1,
      });
    }),
  );
}

/** Its messages stay in the stream, and `durableInfo` makes a consumer that starts from the first. */
export async function removeDurable(link: Link, { stream, name }: Durable): Promise<void> {
  await link.call(() => link.manager.consumers.delete(stream, name));
}
