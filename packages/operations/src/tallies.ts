import { DAY, HOUR, SECOND } from '@sojourn/core/time';
import { FAILURE_OUTCOMES } from '@sojourn/destinations/failure';
import { KIND_NAMES, type KindName } from '@sojourn/destinations/port';
import type { Platform } from '@sojourn/platform';
import { metrics } from '@sojourn/runtime/metrics';
import { repeat, type Stoppable } from '@sojourn/runtime/repeat';
import { type Store, SYSTEM, sortableTime } from '@sojourn/store';
import { deliveryTallies } from './tables.ts';

const SAVE_EVERY_MS = 5 * SECOND;

/** Counts by label. */
type Tally = Record<string, number>;

export interface KindTally {
  kind: KindName;
  sent: number;
  failed: number;
  unknown: number;
  reconnect: number;
  /** Most of these are tried again. */
  failedAttempts: number;
}

function add(tally: Tally, more: Tally, sign = 1): Tally {
  const sum = { ...tally };
  for (const [key, count] of Object.entries(more)) sum[key] = (sum[key] ?? 0) + sign * count;
  return sum;
}

async function countedHere(): Promise<Tally> {
  const read = async (name: string) => (await metrics.getSingleMetric(name)?.get())?.values ?? [];
  const states = (await read('sojourn_deliveries_total')).map(({ labels, value }) => ({
    [`${labels.kind} ${labels.state}`]: value,
  }));
  const failures = (await read('sojourn_delivery_attempts_total'))
    .filter(({ labels }) => FAILURE_OUTCOMES.some((outcome) => outcome === labels.outcome))
    .map(({ labels, value }) => ({ [`${labels.kind} failedAttempts`]: value }));
  return [...states, ...failures].reduce((sum, more) => add(sum, more), {});
}

/** Adds this injector's counters to the hour's shared rows, so that a status never has to read users' deliveries. */
export function tallyDeliveries({ store, log, clock }: Pick<Platform, 'store' | 'log' | 'clock'>): Stoppable {
  let saved: Tally = {};
  async function save(): Promise<void> {
    const counted = await countedHere();
    const fresh = add(counted, saved, -1);
    if (!Object.values(fresh).some(Boolean)) return;
    const hour = Math.floor(clock.now() / HOUR) * HOUR;
    await store.transaction(async (transaction) => {
      for (const [label, more] of Object.entries(fresh).filter(([, count]) => count !== 0)) {
        const id = `${sortableTime(hour)} ${label}`;
        await transaction.update(deliveryTallies, SYSTEM, id, (row) => ({
          hour,
          label,
          count: (row?.count ?? 0) + more,
        }));
      }
    });
    saved = counted;
  }
  const saving = repeat({ name: 'Counting deliveries', everyMs: SAVE_EVERY_MS, log }, save);
  return {
    async stop() {
      await saving.stop();
      await save().catch((err) => log.warn({ err }, 'The last deliveries were not counted'));
    },
  };
}

/** How deliveries ended in this hour of the clock and the 23 before it, for each kind that had any. */
export async function readTallies(store: Store, now: number): Promise<KindTally[]> {
  const sums = await store.totals(deliveryTallies, SYSTEM, {
    where: { hour: { gte: now - DAY } },
    sum: 'count',
    groupBy: 'label',
  });
  const total: Tally = Object.fromEntries(sums.map(({ group, sum }) => [group, sum]));
  return KIND_NAMES.filter((kind) => Object.keys(total).some((key) => key.startsWith(`${kind} `))).map((kind) => {
    const count = (what: string): number => total[`${kind} ${what}`] ?? 0;
    return {
      kind,
      sent: count('sent'),
      failed: count('failed'),
      unknown: count('unknown'),
      reconnect: count('reconnect'),
      failedAttempts: count('failedAttempts'),
    };
  });
}
