import type { Place } from '@sojourn/core/geo';
import { DAY, MINUTE, SECOND } from '@sojourn/core/time';
import { hides, readControls, reportGroupEvent } from '@sojourn/delivery';
import {
  checkInsDuring,
  checkTimeOf,
  type Expectation,
  expectations,
  memberships,
  movedOn,
  occasionOf,
  SAME_OCCASION_MS,
} from '@sojourn/groups';
import { placeSummary, visits } from '@sojourn/journal';
import { places } from '@sojourn/places';
import { type InTransaction, inTransaction, type Platform } from '@sojourn/platform';
import { groupBy } from '@sojourn/runtime/collections';
import { rethrowOutage } from '@sojourn/runtime/errors';
import { allFinished } from '@sojourn/runtime/promises';
import type { Row, Transaction } from '@sojourn/store';
import { backlogFrom, type CollectorUptime, getTrack } from '@sojourn/tracking';
import { watchedPlace } from './manage.ts';
import { arrivalFor, type Evidence, isPhoneSilent, outcomeOf } from './outcome.ts';
import { tellOwnArrival, tellOwnMiss } from './own-notices.ts';

const EXPECTATIONS_AT_ONCE = 100;
const UNDECIDED_RETRY_MS = 5 * SECOND;
const ARRIVAL_RETRY_MS = 30 * SECOND;
const FAILURE_RETRY_MS = MINUTE;
/** An older deadline is passed over, so that a long downtime ends in no flood. */
const OLDEST_ALARM_MS = 7 * DAY;

/** The track is read by key, so the commit fails if the processor decides an arrival meanwhile. */
async function readEvidence(
  store: Transaction,
  { userId, groupId }: Expectation,
  place: Place,
  deadline: number,
): Promise<Evidence> {
  const occasion = occasionOf(deadline);
  const track = await getTrack(store, userId);
  if (groupId) {
    const checkIns = await checkInsDuring(store, groupId, userId, occasion);
    const told = checkIns.filter((checkIn) => checkIn.place.id === place.id);
    const { state, timer } = track?.groups?.[groupId] ?? {};
    // An alarm that never came would tell of a visit that a private place keeps from the group.
    const isHidden = (await store.all(places, userId)).some((own) => hides(own, place));
    const known = state?.visits.filter((visit) => !isHidden || told.some((one) => one.arrivedAt === visit.arrivedAt));
    return { place, timer, visits: told, state: state && known && { ...state, visits: known } };
  }
  const { state, timer } = track ?? {};
  const during = { arrivedAt: { lte: occasion.to }, endsAt: { gte: occasion.from } };
  const where = { placeId: place.id, origin: { ne: 'trial' }, status: { ne: 'declined' }, ...during };
  return { place, state, timer, visits: await store.values(visits, userId, { where, orderBy: 'arrivedAt' }) };
}

/** Tells what is owed for the deadline, and gives the expectation as it is afterwards. */
async function settle(transaction: InTransaction, expectation: Expectation, deadline: number): Promise<Expectation> {
  const { store, clock } = transaction;
  const { id, userId, groupId, awaitsArrival } = expectation;
  const now = clock.now();
  // A backup knows neither the arrivals that followed it nor the alarms.
  const earliest = Math.max(now - OLDEST_ALARM_MS, (await readControls(store)).restoredAt ?? 0);
  if (deadline < earliest) return movedOn(expectation, earliest);
  const settled = movedOn(expectation, deadline);
  const place = await watchedPlace(store, expectation);
  if (!place || deadline < (place.shared?.since ?? 0)) return settled;
  const evidence = await readEvidence(store, expectation, place, deadline);
  const miss = { id, userId, place, deadline };
  const awaiting: Expectation = { ...expectation, awaitsArrival: true, deferredUntil: now + ARRIVAL_RETRY_MS };

  if (awaitsArrival) {
    const arrival = arrivalFor(evidence, deadline);
    if (arrival) await tellOwnArrival(transaction, miss, arrival);
    return arrival || now > deadline + SAME_OCCASION_MS ? settled : awaiting;
  }
  const outcome = outcomeOf(evidence, deadline, now);
  if (outcome === 'arrived') return settled;
  if (outcome === 'undecided') return { ...expectation, deferredUntil: now + UNDECIDED_RETRY_MS };
  if (!groupId) {
    await tellOwnMiss(transaction, miss);
    return awaiting;
  }
  const { sharesSilence = false } = (await store.get(memberships, groupId, userId)) ?? {};
  await reportGroupEvent(transaction, groupId, userId, {
    type: 'missed',
    expectationId: id,
    place: placeSummary(place),
    by: deadline,
    isPhoneSilent: sharesSilence && isPhoneSilent(evidence, now),
  });
  return settled;
}

/** The alarm and the move to the next deadline commit together, and only if the row is still as it was found. */
async function settleRow(platform: Platform, found: Row<Expectation>): Promise<void> {
  try {
    await inTransaction(platform, async (transaction) => {
      const row = await transaction.store.row(expectations, found.owner, found.id);
      if (row?.version !== found.version || row.value.deadline === null) return;
      await transaction.store.put(
        expectations,
        row.owner,
        row.id,
        await settle(transaction, row.value, row.value.deadline),
      );
    });
  } catch (err) {
    rethrowOutage(err);
    platform.log.error({ err, userId: found.owner }, 'An expected arrival could not be checked');
    const deferredUntil = platform.clock.now() + FAILURE_RETRY_MS;
    await platform.store.replace(expectations, found, { ...found.value, deferredUntil });
  }
}

/**
 * For maintenance. A deadline is judged once phones have had their chance to report, and all that they sent by then has
 * been decided. Safe to run twice at once. Says whether more may be waiting.
 */
export async function settleExpectations(platform: Platform, uptime: CollectorUptime): Promise<boolean> {
  const { store, clock } = platform;
  const due = await store.due(expectations, { upTo: clock.now(), limit: EXPECTATIONS_AT_ONCE });
  if (due.length === 0) return false;
  await uptime.refresh(store);
  for (const [heardBy, rows] of groupBy(due, ({ value }) => uptime.caughtUpAt(checkTimeOf(value) ?? 0))) {
    if (heardBy === Number.POSITIVE_INFINITY || (await backlogFrom(platform, heardBy)) > 0) return false;
    await allFinished(rows.map((row) => settleRow(platform, row)));
  }
  return due.length === EXPECTATIONS_AT_ONCE;
}
