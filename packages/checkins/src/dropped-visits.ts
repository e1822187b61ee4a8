import { getUser, type User } from '@sojourn/accounts';
import { Simulation } from '@sojourn/core/analysis';
import {
  initialState,
  isOffRecord,
  isVisitAtTime,
  placeById,
  placeTimeId,
  type Rules,
  UNANNOUNCED_REASONS,
  type UnannouncedReason,
} from '@sojourn/core/detection';
import type { Place } from '@sojourn/core/geo';
import { DAY, END_OF_TIME, HOUR, SECOND, type TimeRange } from '@sojourn/core/time';
import {
  Detected,
  deletedDuring,
  foundDuring,
  isKnownVisit,
  keptMsOf,
  newVisitRecord,
  visits,
  wasDeletedWithoutTime,
} from '@sojourn/journal';
import { loadRules } from '@sojourn/places';
import { type InTransaction, inTransaction, type Platform } from '@sojourn/platform';
import { rethrowOutage } from '@sojourn/runtime/errors';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import { DUE_INDEX, type Store, type Table } from '@sojourn/store';
import { keptFixBatches, nearMisses, storedTrack, trackForUpdate } from '@sojourn/tracking';
import { startsCooldown } from './revision.ts';

/** A user whose fixes from `from` on have yet to be searched for the visits that 0.1.0 did not record. */
export const visitSearches: Table<{ from: number; dueAt: number }> = {
  name: 'visit_searches',
  columns: { from: 'number', dueAt: 'number' },
  indexes: [DUE_INDEX],
};

/** The most that is done again after a crash. */
const STEP_MS = 7 * DAY;
/** Enough to learn the device's pace, and which one is being carried. */
const LEAD_IN_MS = 2 * HOUR;

type Found = Detected['visits'][number];

/** The visits that begin in a step from `from`, each followed to its end, and where the next step starts. */
async function findVisits(platform: Platform, user: User, from: number): Promise<{ found: Found[]; next?: number }> {
  const [rules, track] = await Promise.all([loadRules(platform.store, user), storedTrack(platform.store, user.id)]);
  const simulation = new Simulation(
    { ...rules, historyMs: 0 },
    { state: { ...initialState(), erased: track?.state.erased } },
  );
  const detected = new Detected(rules);
  const range = { from: Math.max(0, from - LEAD_IN_MS), to: END_OF_TIME };
  let until = Infinity;
  let next: number | undefined;
  for await (const batch of keptFixBatches(platform, user, range, { liveOnly: true })) {
    await mapInSlices(user.id, batch, (fix) => detected.add(simulation.feed({ ...fix, received: fix.time })));
    until = Math.min(until, Math.max(from, batch[0]?.time ?? Infinity) + STEP_MS);
    next ??= batch.find(({ time }) => time >= until)?.time;
    if (next !== undefined && !simulation.state.visits.some(({ arrivedAt }) => arrivedAt < until)) break;
  }
  detected.finish(simulation, platform.clock.now());
  return { found: detected.visits.filter((visit) => visit.from >= from && visit.from < until), next };
}

/** Why the visit was dropped at the time. Undefined where nothing shows that it was: the place may be newer. */
async function whyDropped(
  store: Store,
  userId: string,
  rules: Rules,
  place: Place,
  { from, to }: TimeRange,
): Promise<UnannouncedReason | undefined> {
  const during = { placeId: place.id, from: { lte: to }, to: { gte: from } };
  const missed = await store.values(nearMisses, userId, { where: during, orderBy: 'from' });
  const given = UNANNOUNCED_REASONS.find((reason) => missed.some((miss) => miss.reason === reason));
  if (given) return given;
  // The user may have dismissed the near miss.
  const before = { placeId: place.id, arrivedAt: { gt: from - place.cooldown * SECOND, lt: from } };
  const earlier = await store.values(visits, userId, { where: before, orderBy: 'arrivedAt' });
  if (!earlier.some((visit) => startsCooldown(visit, rules))) return undefined;
  // Or it was a check-in that they deleted, and the cooldown has since been made longer.
  return (await wasDeletedWithoutTime(store, userId, place.id, { from, to })) ? undefined : 'cooldown';
}

/** Whether the user has a visit for that time, has moved one from it, or has deleted one. */
async function isAccountedFor(
  { store }: InTransaction,
  userId: string,
  place: Place,
  time: TimeRange,
): Promise<boolean> {
  const where = { arrivedAt: { lte: time.to }, endsAt: { gte: time.from }, origin: { ne: 'trial' } };
  const stored = await store.values(visits, userId, { where, orderBy: 'arrivedAt' });
  if (stored.some((visit) => visit.place.id === place.id || visit.corrected?.includes('place'))) return true;
  if ((await foundDuring(store, userId, time)).some(({ visit }) => visit.place.id === place.id)) return true;
  return (await deletedDuring(store, userId, time)).some((deleted) => isVisitAtTime(time, deleted));
}

async function addIfDropped(platform: Platform, userId: string, rules: Rules, found: Found): Promise<void> {
  const { decided } = found;
  const place = decided && placeById(rules, decided.placeId);
  const unannounced = place && (await whyDropped(platform.store, userId, rules, place, found));
  if (!decided || !place || !unannounced) return;
  await inTransaction(platform, async (transaction) => {
    const { store, clock } = transaction;
    // An erasure, a deletion, a departure and a change of settings each rewrite the track.
    const [{ state, openSilence }, user] = await Promise.all([
      trackForUpdate(transaction, userId),
      getUser(store, userId),
    ]);
    if (!user?.historyDays || isOffRecord(state, rules, found.from)) return;
    // The live decision will end a visit that is still going on, under the id that it knows.
    const open = state.visits.find(({ placeId, arrivedAt }) => placeId === place.id && arrivedAt <= found.to);
    if (open?.dwell || open?.announced || (await isAccountedFor(transaction, userId, place, found))) return;
    const id = open ? placeTimeId(place.id, open.openedAt) : decided.id;
    const visit = newVisitRecord(
      userId,
      { ...decided, id, action: 'log', late: true, unannounced },
      place,
      clock.now(),
    );
    if (await isKnownVisit(store, userId, visit.id)) return;
    await store.put(visits, userId, visit.id, {
      ...visit,
      ...(open ? { openSilence } : { leftAt: found.to, leftUncertain: decided.uncertain }),
      silences: decided.silences,
      keptMs: unannounced === 'hours' ? keptMsOf(user) : undefined,
    });
  });
}

/** Gives where the next step starts, if there is one. */
async function searchStep(platform: Platform, userId: string, from: number): Promise<number | undefined> {
  const user = await getUser(platform.store, userId);
  if (!user) return undefined;
  const { found, next } = await findVisits(platform, user, from);
  const rules = await loadRules(platform.store, user);
  for (const visit of found) await addIfDropped(platform, userId, rules, visit);
  return next;
}

/** For maintenance: takes one step, which is safe to repeat and to run twice at once. Says whether there was one. */
export async function findDroppedVisits(platform: Platform, now: number): Promise<boolean> {
  const { store, log } = platform;
  const [due] = await store.due(visitSearches, { upTo: now, limit: 1 });
  if (!due) return false;
  const { owner: userId, id, value } = due;
  // History that cannot be read must not hold up other users.
  const from = await searchStep(platform, userId, value.from).catch((err) => {
    rethrowOutage(err);
    log.error({ err, userId }, 'The search for visits that were not recorded has stopped for this user');
  });
  await store.update(visitSearches, userId, id, (row) => (row && from ? { from, dueAt: now } : null));
  return true;
}
