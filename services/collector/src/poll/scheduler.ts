import { MINUTE, SECOND } from '@sojourn/core/time';
import {
  bookTurns,
  changeProvider,
  type PolledSource,
  polledSources,
  providerOf,
  providers,
  quotasOf,
  schedulerLeases,
} from '@sojourn/devices';
import type { Platform } from '@sojourn/platform';
import { chunksOf, groupBy } from '@sojourn/runtime/collections';
import { allFinished } from '@sojourn/runtime/promises';
import { repeat, type Stoppable } from '@sojourn/runtime/repeat';
import { newId } from '@sojourn/runtime/tokens';
import { MQTT_KIND } from '@sojourn/sources/poll/trackers';
import { type Change, type Key, type Row, SYSTEM } from '@sojourn/store';
import { isUrgent } from './urgency.ts';

const TICK_MS = 500;
const SOURCES_PER_TICK = 2000;
/** Few enough that one tick's work spreads over the collectors. */
const SOURCES_PER_MESSAGE = 50;
const LEADER_LEASE_MS = 4 * SECOND;
/** A poll that nobody has claimed by then is queued again. */
const QUEUED_FOR_MS = 20 * SECOND;
/** A source this overdue shows downtime, after which all are due at once. */
const DOWNTIME_MS = 2 * MINUTE;
/** With a shorter line, who goes first is not worth the reads. */
const SHORT_LINE_MS = 2 * SECOND;

type SourceRow = Row<PolledSource>;

function changePhase(
  { owner, id, version, value }: SourceRow,
  phase: PolledSource['phase'],
  dueAt: number,
): Change<PolledSource> {
  return { owner, id, expect: version, value: { ...value, phase, dueAt } };
}

async function book(
  platform: Pick<Platform, 'store' | 'clock' | 'config'>,
  provider: string,
  rows: SourceRow[],
): Promise<Change<PolledSource>[]> {
  const { store } = platform;
  const [quota, now] = [quotasOf(platform.config)(provider), platform.clock.now()];
  const lineEndsAt = Math.max(now, (await store.get(providers, SYSTEM, provider))?.lineEndsAt ?? 0);
  const isLong = lineEndsAt + rows.length * quota.spacingMs > now + SHORT_LINE_MS;
  const urgencies = await Promise.all(rows.map(({ owner, value }) => isLong && isUrgent(store, owner, value, now)));
  const turns = await changeProvider(store, provider, (state) => bookTurns(state, quota, urgencies, now));
  return rows.map((row, index) => {
    const turn = turns[index] ?? now;
    return turn <= now + TICK_MS ? changePhase(row, 'queued', now + QUEUED_FOR_MS) : changePhase(row, 'booked', turn);
  });
}

async function schedule(platform: Platform, due: SourceRow[], now: number): Promise<void> {
  const changes: Change<PolledSource>[] = [];
  const unbooked: SourceRow[] = [];
  for (const row of due) {
    // A subscription is due once nobody holds it, and needs no turn within a quota.
    if (row.value.kind === MQTT_KIND) changes.push(changePhase(row, 'queued', now + QUEUED_FOR_MS));
    else if (now - row.value.dueAt > DOWNTIME_MS)
      changes.push(changePhase(row, 'resting', now + Math.floor(Math.random() * MINUTE)));
    else if (row.value.phase === 'resting') unbooked.push(row);
    else changes.push(changePhase(row, 'queued', now + QUEUED_FOR_MS));
  }
  const byProvider = groupBy(unbooked, ({ value }) => providerOf(value.url));
  const booked = await Promise.all(Array.from(byProvider, ([provider, rows]) => book(platform, provider, rows)));
  changes.push(...booked.flat());
  const versions = await allFinished(changes.map((change) => platform.store.write(polledSources, change)));
  const queued: Key[] = changes
    .filter(({ value }, index) => value?.phase === 'queued' && versions[index] !== undefined)
    .map(({ owner, id }) => ({ owner, id }));
  const messages = Array.from(chunksOf(queued, SOURCES_PER_MESSAGE), (keys) => ({
    partition: 0,
    body: JSON.stringify(keys),
  }));
  await platform.queue.publish('polls', messages);
}

/**
 * Turns due sources into work in the queue. One collector does so at a time, as two would book every turn twice. The
 * lease only saves that waste: each step is a version-checked write.
 */
export function startScheduler(platform: Platform): Stoppable {
  const { store, log } = platform;
  const holder = newId();

  async function holdsLease(now: number): Promise<boolean> {
    const lease = await store.update(schedulerLeases, SYSTEM, 'leader', (held) => {
      const leftMs = held && held.until <= now + 2 * LEADER_LEASE_MS ? held.until - now : 0;
      const takes = leftMs <= (held?.holder === holder ? LEADER_LEASE_MS / 2 : 0);
      return takes ? { holder, until: now + LEADER_LEASE_MS } : undefined;
    });
    return lease?.holder === holder;
  }

  return repeat({ name: 'Scheduling polls', everyMs: TICK_MS, log }, async () => {
    const now = platform.clock.now();
    const where = { status: 'active' };
    const isAnyDue = (await store.due(polledSources, { where, upTo: now, limit: 1 })).length > 0;
    if (!isAnyDue || !(await holdsLease(now))) return false;
    const due = await store.due(polledSources, { where, upTo: now, limit: SOURCES_PER_TICK });
    await schedule(platform, due, now);
    return due.length === SOURCES_PER_TICK;
  });
}
