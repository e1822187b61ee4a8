import { requireUser } from '@sojourn/accounts';
import { applyInputs, recordDecision, type UserContext } from '@sojourn/checkins';
import { trackOf } from '@sojourn/core/detection';
import { isWithin } from '@sojourn/core/time';
import { planDeliveries } from '@sojourn/delivery';
import { changeVisit, getVisit, isKnownVisit, visits } from '@sojourn/journal';
import { loadRules } from '@sojourn/places';
import { inTransaction, type Platform } from '@sojourn/platform';
import { rethrowOutage } from '@sojourn/runtime/errors';
import { allFinished } from '@sojourn/runtime/promises';
import type { Store } from '@sojourn/store';
import { EVERYONE } from '@sojourn/store';
import type { PackedFix, QueuedInput } from '@sojourn/tracking';
import {
  CollectorUptime,
  deadLetter,
  deadLetters,
  eraseFixChunks,
  forgetLog,
  nearMisses,
  parseInputs,
  stays,
  storedTrack,
  trackForUpdate,
} from '@sojourn/tracking';
import { type OutboxEntry, pendingWork } from './pending-work.ts';

const ROWS_AT_ONCE = 500;

/**
 * Format 1 erased a range twice, the second time by a queued command, as its processor could be writing some of the
 * range meanwhile. Nothing may be recorded in an erased range, so whatever lies in one is such a leftover.
 */
async function finishErasures(store: Store, userId: string): Promise<void> {
  const erased = (await storedTrack(store, userId))?.state.erased ?? [];
  if (erased.length === 0) return;
  for (const range of erased) {
    const overlapping = { from: { lt: range.to }, to: { gte: range.from } };
    await eraseFixChunks(store, userId, range);
    await store.removeWhere(nearMisses, userId, overlapping);
    await store.removeWhere(stays, userId, overlapping);
  }
  const isErased = ([, input]: QueuedInput): boolean =>
    Array.isArray(input) && erased.some((range) => isWithin(input[0], range));
  for (const { id, body } of await store.all(deadLetters, userId))
    if (body && parseInputs(body)?.some(isErased)) await store.remove(deadLetters, userId, id);
}

/** Every write is keyed by what it records, so the part that was written already is not doubled. */
async function applyEntry(context: UserContext, entry: OutboxEntry): Promise<void> {
  const { transaction, user, track } = context;
  const { store } = transaction;
  if (entry.kind === 'visit') {
    const { id } = entry.visit;
    // A stored visit wins, as the user may have changed or deleted it since.
    if (!(await isKnownVisit(store, user.id, id))) await store.put(visits, user.id, id, entry.visit);
    const visit = await getVisit(store, user.id, id);
    return visit && planDeliveries(transaction, user, visit, visit.status === 'asking' ? 'question' : 'arrival');
  }
  if (entry.kind === 'confirmation') {
    const visit = await changeVisit(store, user.id, entry.visitId, (asked) =>
      asked.number === null
        ? { ...asked, status: 'checked-in', number: entry.number, confirmedAt: entry.at }
        : undefined,
    );
    return visit && planDeliveries(transaction, user, visit, 'arrival');
  }
  if (entry.kind !== 'wrong-clock') return recordDecision(context, entry);
  const fix = { device: entry.device, time: entry.at, received: entry.at };
  // On a copy of the track, which has counted this fix already.
  const uncounted = { ...context, track: { ...track } };
  return recordDecision(uncounted, { kind: 'set-aside', fix, reason: entry.ahead ? 'future' : 'wrong-clock' });
}

/** A fix was held only if it was its device's newest, so one that is not newer than the track's is in it already. */
async function applyHeldFixes(context: UserContext, held: PackedFix[], uptime: CollectorUptime): Promise<void> {
  const { transaction, user, track } = context;
  const inputs = held
    .filter(([time, , device]) => time > (trackOf(track.state, device)?.time ?? Number.NEGATIVE_INFINITY))
    .sort(([a], [b]) => a - b)
    .map((fix): QueuedInput => [user.id, fix]);
  if (inputs.length === 0) return;
  try {
    // They were taken in before any suspension.
    const unsuspended = { ...context, user: { ...user, suspended: undefined } };
    await applyInputs(unsuspended, inputs, { uptime, writerId: transaction.workerId });
  } catch (error) {
    rethrowOutage(error);
    await deadLetter(transaction, 'inputs', { partition: track.partition, body: JSON.stringify(inputs) }, error);
  }
  forgetLog(track);
}

/** One transaction does the work and removes it, so it is done once. */
async function finishUser(platform: Platform, userId: string, uptime: CollectorUptime): Promise<void> {
  await finishErasures(platform.store, userId);
  await inTransaction(platform, async (transaction) => {
    const { store, clock, log } = transaction;
    const [user, track] = await Promise.all([requireUser(store, userId), trackForUpdate(transaction, userId)]);
    const work = await store.list(pendingWork, userId);
    const context = { transaction, user, track, rules: await loadRules(store, user), now: clock.now() };
    for (const entry of work.flatMap(({ value }) => value.outbox ?? [])) {
      await applyEntry(context, entry).catch((err) => {
        rethrowOutage(err);
        log.error({ err, userId }, 'A check-in was kept, but not all of its deliveries could be planned');
      });
    }
    await applyHeldFixes(
      context,
      work.flatMap(({ value }) => value.heldFixes ?? []),
      uptime,
    );
    for (const { id } of work) await store.remove(pendingWork, userId, id);
  });
}

/** Finishes what format 1 had in flight. It must end before a processor takes the messages that are still queued. */
export async function finishPendingWork(platform: Platform): Promise<void> {
  const { store } = platform;
  // With an endless grace, only a timer that a collector saw out from start to end can fire.
  const uptime = new CollectorUptime(Number.POSITIVE_INFINITY);
  await uptime.refresh(store);
  for await (const rows of store.pages(pendingWork, EVERYONE, { limit: ROWS_AT_ONCE })) {
    const userIds = new Set(rows.map(({ owner }) => owner));
    await allFinished([...userIds].map((userId) => finishUser(platform, userId, uptime)));
  }
}
