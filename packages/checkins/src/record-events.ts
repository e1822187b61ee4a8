import type { User } from '@sojourn/accounts';
import type { Decision, Departure, NearMiss, Rules, Visit } from '@sojourn/core/detection';
import { addSilences, placeById } from '@sojourn/core/detection';
import { DAY } from '@sojourn/core/time';
import { addNotice, dismissDeviceNotices, notifyUser, planDeliveries } from '@sojourn/delivery';
import type { VisitRecord } from '@sojourn/journal';
import {
  changeVisit,
  clearStays,
  deletedVisits,
  isKnownVisit,
  isStayKept,
  keptMsOf,
  newVisitRecord,
  recordStay,
  visitIdOf,
  visits,
  withFoundEnd,
} from '@sojourn/journal';
import type { InTransaction } from '@sojourn/platform';
import { rethrowOutage } from '@sojourn/runtime/errors';
import type { Track } from '@sojourn/tracking';
import { addToRuns, nearMisses, retained } from '@sojourn/tracking';
import { noteStaying } from './stays/announce.ts';
import { isVisitingGround, leavePlace, venueVisitAt } from './stays/at-places.ts';
import { cutVisits, fitVisits } from './stays/times.ts';

/** The transaction of one user's inputs, with what it has read. `track` is changed in place. */
export interface UserContext {
  transaction: InTransaction;
  user: User;
  rules: Rules;
  track: Track;
  now: number;
}

/** Above any user's device limit, so that only deleted devices' counts are dropped. */
const MOST_DEVICES_COUNTED = 100;

/** An application's person is never checked in at a venue, so no such visit need be looked for or begun. */
function hasVenues(user: User): boolean {
  return user.person === undefined;
}

/** Stores a new visit with its number and its deliveries. A visit that is known already, or deleted, stays as it is. */
export async function recordVisit(
  { transaction, user, track }: Pick<UserContext, 'transaction' | 'user' | 'track'>,
  found: VisitRecord,
): Promise<void> {
  if (await isKnownVisit(transaction.store, user.id, found.id)) return;
  const isNumbered = found.status === 'checked-in' && found.origin !== 'trial' && !found.unannounced;
  const visit = isNumbered ? { ...found, number: ++track.lastNumber } : found;
  await transaction.store.put(visits, user.id, visit.id, visit);
  await planDeliveries(transaction, user, visit, visit.status === 'asking' ? 'question' : 'arrival');
}

/** A stay that is checked in at a venue already keeps that check-in, which then lasts until the place is left. */
async function recordArrival(context: UserContext, found: Visit): Promise<void> {
  const { transaction, user, rules, track, now } = context;
  const place = placeById(rules, found.placeId);
  const dwell = { from: found.arrivedAt, to: found.dwellEndedAt };
  const isOutOfHours = found.unannounced === 'hours';
  if (!place || (isOutOfHours && !isStayKept(user, track, dwell))) return;
  if (hasVenues(user) && (await venueVisitAt(transaction, user.id, place, dwell))) return;
  const keptMs = isOutOfHours ? keptMsOf(user) : undefined;
  await recordVisit(context, { ...newVisitRecord(user.id, found, place, now), keptMs, openSilence: track.openSilence });
}

async function recordDeparture(
  { transaction, user, rules }: UserContext,
  { kind, visitId, placeId, leftAt, uncertain }: Decision & Departure,
): Promise<void> {
  const { store } = transaction;
  const id = visitIdOf(user.id, visitId);
  const visit = await changeVisit(store, user.id, id, (open) => {
    if (open.corrected?.includes('leftAt')) return withFoundEnd(open, leftAt);
    if (kind === 'unannounced-departure' && open.leftAt !== null) return undefined;
    return { ...open, leftAt: Math.max(leftAt, open.arrivedAt), leftUncertain: uncertain, openSilence: undefined };
  });
  if (visit) return planDeliveries(transaction, user, visit, 'departure');
  // The visit was deleted before it ended, so its tombstone is extended to the departure.
  await store.update(deletedVisits, user.id, id, (deleted) =>
    deleted?.to === undefined ? undefined : { ...deleted, to: Math.max(deleted.to, leftAt) },
  );
  const place = placeById(rules, placeId);
  if (place && kind === 'departure' && hasVenues(user))
    await leavePlace(transaction, user, place, { leftAt, uncertain });
}

async function recordSilence(
  { transaction, user }: UserContext,
  { visitId, silences }: Decision & { kind: 'silence' },
): Promise<void> {
  await changeVisit(transaction.store, user.id, visitIdOf(user.id, visitId), (visit) =>
    // The user has said when it ended, and this silence is later or holds that end.
    visit.corrected?.includes('leftAt')
      ? undefined
      : { ...visit, silences: addSilences(visit.silences ?? [], silences) },
  );
}

/** A suggested polygon is stored empty. Readers compute it from the place's current outline. */
function recordNearMiss({ transaction, user }: UserContext, nearMiss: NearMiss): Promise<void> {
  const change = nearMiss.change?.polygon ? { polygon: [] } : nearMiss.change;
  const kept = { ...nearMiss, change, ...retained(nearMiss.to, user.historyDays) };
  return transaction.store.put(nearMisses, user.id, nearMiss.id, kept);
}

async function recordSetAside(
  { transaction, user, track }: UserContext,
  { fix, reason }: Decision & { kind: 'set-aside' },
): Promise<void> {
  const { [fix.device]: before, ...others } = track.setAside ?? {};
  const counts = { ...before?.counts, [reason]: (before?.counts[reason] ?? 0) + 1 };
  const kept = Object.entries(others).slice(-MOST_DEVICES_COUNTED);
  const isMisdated = reason === 'wrong-clock' || reason === 'future';
  const tally = { ...before, lastAt: fix.received, counts, ...(isMisdated && { wrongClock: true }) };
  track.setAside = { ...Object.fromEntries(kept), [fix.device]: tally };
  if (!isMisdated) return;
  const text =
    reason === 'future'
      ? 'A device sent locations dated in the future, so they were set aside. Check its clock, and the server’s.'
      : 'A device sent locations dated years ago, so they were set aside. Its clock is wrong.';
  const key = `clock-${fix.device}-${Math.floor(fix.received / DAY)}`;
  await notifyUser(transaction, user.id, { kind: 'wrong-clock', key, text, deviceId: fix.device });
}

async function recordRightClock({ transaction, user, track }: UserContext, deviceId: string): Promise<void> {
  const tally = track.setAside?.[deviceId];
  if (!tally?.wrongClock) return;
  track.setAside = { ...track.setAside, [deviceId]: { ...tally, wrongClock: false } };
  await dismissDeviceNotices(transaction.store, user.id, deviceId, ['wrong-clock']);
}

async function record(context: UserContext, decision: Decision): Promise<void> {
  const { transaction, user, track } = context;
  const isKept = (time: number): boolean => user.historyDays > 0 && time >= (track.keptFrom ?? 0);
  switch (decision.kind) {
    case 'arrival':
    case 'unannounced-arrival':
      return recordArrival(context, decision.visit);
    case 'departure':
    case 'unannounced-departure':
      return recordDeparture(context, decision);
    case 'silence':
      return recordSilence(context, decision);
    case 'keep':
      if (isKept(decision.fix.time)) addToRuns(track.tail, decision.fix);
      return recordRightClock(context, decision.fix.device);
    case 'near-miss':
      return isKept(decision.nearMiss.to) ? recordNearMiss(context, decision.nearMiss) : undefined;
    case 'staying':
      return hasVenues(user) ? noteStaying(transaction, user.id, decision) : undefined;
    case 'stay':
      if (hasVenues(user)) {
        const isUnderWay = isVisitingGround(track.state, context.rules, decision.stay);
        await fitVisits(transaction, user, decision.stay, { isUnderWay });
      }
      return isStayKept(user, track, decision.stay) ? recordStay(transaction.store, user, decision.stay) : undefined;
    case 'clear-stays':
      if (hasVenues(user)) await cutVisits(transaction, user, decision);
      return clearStays(transaction.store, user.id, decision);
    case 'set-aside':
      return recordSetAside(context, decision);
  }
}

/**
 * Adds a decision's writes to the transaction. A lasting fault, such as a row that cannot be read, is reported and passed
 * over: if it failed the transaction, each later fix would decide the same thing and fail too.
 */
export async function recordOrReport(context: UserContext, kind: string, write: () => Promise<void>): Promise<void> {
  try {
    await write();
  } catch (err) {
    rethrowOutage(err);
    const { transaction, user, now } = context;
    transaction.log.error({ err, userId: user.id, decision: kind }, 'A decision was not recorded in full');
    await addNotice(transaction, user.id, {
      kind: 'delivery-failed',
      key: `unrecorded ${Math.floor(now / DAY)}`,
      text: 'Something went wrong in Sojourn, so a visit may be incomplete or unsent. The operator can find it in the log.',
    });
  }
}

export function recordDecision(context: UserContext, decision: Decision): Promise<void> {
  return recordOrReport(context, decision.kind, () => record(context, decision));
}
