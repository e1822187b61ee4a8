import { deliveries } from '@sojourn/delivery';
import { type Platform, type ServiceName, WEB_SERVICES } from '@sojourn/platform';
import { MAX_BATCH_BYTES } from '@sojourn/queue';

/** What one child takes at a time: a processor's batch, an injector's sweep, and a second or so of polls. */
const INPUT_MESSAGES_A_CHILD = 1000;
const DELIVERIES_A_CHILD = 1000;
const DELIVERY_MESSAGES_A_CHILD = 100;
const POLL_MESSAGES_A_CHILD = 100;

export interface PoolPlan {
  name: string;
  services: ServiceName[];
  /** More children than this would have nothing to do. */
  mostUseful: number;
  /** The backlog, in children's worth. It need not count past `enough`. */
  readLoad(enough: number): Promise<number>;
}

export function planPools(
  { store, queue, clock }: Pick<Platform, 'store' | 'queue' | 'clock'>,
  names: ServiceName[],
): PoolPlan[] {
  const plans: PoolPlan[] = [
    {
      // A connection to the shared port may reach any of these children, so each runs both services.
      name: 'web',
      services: WEB_SERVICES,
      mostUseful: Number.POSITIVE_INFINITY,
      readLoad: async () =>
        names.includes('collector') ? (await queue.backlog('polls')).messages / POLL_MESSAGES_A_CHILD : 0,
    },
    {
      name: 'processor',
      services: ['processor'],
      mostUseful: queue.partitions,
      async readLoad() {
        const { messages, bytes } = await queue.backlog('inputs');
        return Math.max(messages / INPUT_MESSAGES_A_CHILD, bytes / MAX_BATCH_BYTES);
      },
    },
    {
      name: 'injector',
      services: ['injector'],
      mostUseful: Number.POSITIVE_INFINITY,
      // Injectors ack a message before they deliver, so most of their backlog is in the store.
      async readLoad(enough) {
        const limit = (enough - 1) * DELIVERIES_A_CHILD + 1;
        const [{ messages }, due] = await Promise.all([
          queue.backlog('deliveries'),
          store.due(deliveries, { upTo: clock.now(), limit }),
        ]);
        return Math.max(messages / DELIVERY_MESSAGES_A_CHILD, due.length / DELIVERIES_A_CHILD);
      },
    },
    { name: 'maintenance', services: ['maintenance'], mostUseful: 1, readLoad: async () => 0 },
  ];
  return plans
    .map((plan) => ({ ...plan, services: plan.services.filter((service) => names.includes(service)) }))
    .filter(({ services }) => services.length > 0);
}
