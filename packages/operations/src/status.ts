import { isoTime, isoTimeOrNull } from '@sojourn/core/time';
import { deliveries, heldKinds } from '@sojourn/delivery';
import type { KindName } from '@sojourn/destinations/port';
import { listQuotaUse, polledSources, type QuotaUse } from '@sojourn/devices';
import { type Platform, readWorkers, SERVICE_NAMES, type ServiceName } from '@sojourn/platform';
import { QUEUE_NAMES, type QueueName } from '@sojourn/queue';
import { EVERYONE } from '@sojourn/store';
import { deadLetters, tracks } from '@sojourn/tracking';
import { type Overdue, readOverdue, secondsSince } from './overdue.ts';
import { type KindTally, readTallies } from './tallies.ts';

const MOST_COUNTED = 1000;

/** The whole installation at a glance, as JSON. It names no user and no place. */
export interface Status {
  at: string;
  backend: 'embedded' | 'scaled';
  queues: { name: QueueName; messages: number; bytes: number; oldestSeconds: number }[];
  due: Record<'timers' | 'deliveries' | 'polls', Overdue>;
  workers: { id: string; services: ServiceName[]; host: string; pid: number; upSince: string; partitions: number[] }[];
  missingServices: ServiceName[];
  partitions: { total: number; unowned: number };
  quotas: (Omit<QuotaUse, 'blockedUntil'> & { blockedUntil: string | null })[];
  deliveries: KindTally[];
  deadLetters: number;
  heldKinds: KindName[];
}

async function readDue({ store, queue }: Pick<Platform, 'store' | 'queue'>, upTo: number): Promise<Status['due']> {
  const query = { upTo, limit: MOST_COUNTED };
  const partitions = Array.from({ length: queue.partitions }, (_, partition) => partition);
  const [timers, dueDeliveries, polls] = await Promise.all([
    readOverdue(store, tracks, { ...query, where: { partition: { in: partitions } } }),
    readOverdue(store, deliveries, query),
    readOverdue(store, polledSources, { ...query, where: { status: 'active' } }),
  ]);
  return { timers, deliveries: dueDeliveries, polls };
}

export async function readStatus(platform: Platform): Promise<Status> {
  const { store, queue, config } = platform;
  const now = platform.clock.now();
  const readQueue = async (name: QueueName): Promise<Status['queues'][number]> => {
    const { oldestPublishedAt, ...size } = await queue.backlog(name);
    return { name, ...size, oldestSeconds: secondsSince(oldestPublishedAt ?? now, now) };
  };
  const [queues, due, workers, quotas, tallies, letters, held] = await Promise.all([
    Promise.all(QUEUE_NAMES.map(readQueue)),
    readDue(platform, now),
    readWorkers(store, now),
    listQuotaUse(platform, now),
    readTallies(store, now),
    store.count(deadLetters, EVERYONE),
    heldKinds(store),
  ]);
  const owned = workers.flatMap(({ partitions }) => partitions).length;
  return {
    at: isoTime(now),
    backend: config.backend.kind,
    queues,
    due,
    workers: workers.map(({ seenAt: _, upSince, ...worker }) => ({ ...worker, upSince: isoTime(upSince) })),
    missingServices: SERVICE_NAMES.filter((name) => !workers.some(({ services }) => services.includes(name))),
    partitions: { total: queue.partitions, unowned: queue.partitions - owned },
    quotas: quotas.map((quota) => ({ ...quota, blockedUntil: isoTimeOrNull(quota.blockedUntil) })),
    deliveries: tallies,
    deadLetters: letters,
    heldKinds: held,
  };
}
