import type { History, KeptFix, RecordedVisit, RerunRange } from '@sojourn/core/detection';
import { longestCooldownMs, placeById, placesNear, REPORTED_WITHIN_MS, type Rules } from '@sojourn/core/detection';
import { SECOND, type TimeRange } from '@sojourn/core/time';
import { deletedDuring, foundDuring, timeOfVisit, type VisitRecord, visits } from '@sojourn/journal';
import { keptFixBatches } from '@sojourn/tracking';
import type { UserContext } from './record-events.ts';
import { startsCooldown } from './revision.ts';
import { isElsewhere } from './stays/same-stay.ts';

/** A longer backlog is rerun in steps, so that other users wait for only a few tens of milliseconds. */
const FIXES_PER_STEP = 10_000;
/** Testing a fix against this many nearby places takes about as long as deciding one more fix. */
const PLACES_PER_FIX = 4;

/**
 * The entries that stop a rerun from recreating this visit. A corrected visit also gets one for its original time. One
 * whose place was changed or deleted also gets one that matches by time alone.
 */
function asRecorded(visit: VisitRecord, rules: Rules): RecordedVisit[] {
  const { place, dwellEndedAt, corrected, leftAt, leftUncertain, device, openedAt } = visit;
  const time = timeOfVisit(visit, dwellEndedAt);
  const seenAt = leftUncertain || leftAt === null ? Math.min(time.to, Math.max(time.from, dwellEndedAt)) : undefined;
  const cools = startsCooldown(visit, rules);
  const recorded: RecordedVisit[] = [
    { placeId: place.id, ...time, cools, ...(device && { device, seenAt, openedAt }) },
  ];
  if (corrected?.includes('place') || !placeById(rules, place.id)) recorded.push({ placeId: null, ...time });
  if (corrected) recorded.push({ placeId: place.id, from: dwellEndedAt, to: dwellEndedAt });
  return recorded;
}

function affectsRange(range: TimeRange, { placeId, from, to, cools }: RecordedVisit, rules: Rules): boolean {
  const cooldownMs = cools && placeId ? (placeById(rules, placeId)?.cooldown ?? 0) * SECOND : 0;
  return from < range.to + cooldownMs && Math.max(to, from + cooldownMs) >= range.from;
}

async function readVisits(
  { transaction: { store }, user, rules }: UserContext,
  range: TimeRange,
): Promise<RecordedVisit[]> {
  const marginMs = longestCooldownMs(rules) + REPORTED_WITHIN_MS;
  const near = { gte: range.from - marginMs, lt: range.to + marginMs };
  // A correction leaves `dwellEndedAt` where the fixes put the visit.
  const where = { or: [{ arrivedAt: { lt: near.lt }, endsAt: { gte: near.gte } }, { dwellEndedAt: near }] };
  const found = await store.valuesWithUnsaved(visits, user.id, { where, orderBy: 'arrivedAt' });
  const deleted = (await deletedDuring(store, user.id, range)).map(({ from, to }) => ({ placeId: null, from, to }));
  const edited = (await foundDuring(store, user.id, range)).flatMap(({ visit, from, to }) =>
    isElsewhere(visit)
      ? []
      : asRecorded({ ...visit, arrivedAt: from, leftAt: to }, rules).map(({ placeId }) => ({ placeId, from, to })),
  );
  return found
    .flatMap((visit) => (visit.origin === 'trial' || isElsewhere(visit) ? [] : asRecorded(visit, rules)))
    .filter((visit) => affectsRange(range, visit, rules))
    .concat(deleted, edited);
}

/** The fixes of one step, and the time at which the next step starts. */
export async function readFixes(
  { transaction, user, rules, track }: UserContext,
  range: TimeRange,
): Promise<Omit<History, 'visits'>> {
  const fixes: KeptFix[] = [];
  let cost = 0;
  for await (const batch of keptFixBatches(transaction, user, range, { tail: track.tail, liveOnly: true })) {
    for (const fix of batch) {
      if (cost >= FIXES_PER_STEP && fix.time !== fixes.at(-1)?.time) return { fixes, until: fix.time };
      fixes.push(fix);
      cost += 1 + (fix.private ? 0 : placesNear(rules, fix).length / PLACES_PER_FIX);
    }
  }
  return { fixes, until: range.to };
}

/** What the next step of a rerun over late fixes needs. */
export async function readRerunHistory(context: UserContext, range: RerunRange): Promise<History> {
  const { fixes, until } = await readFixes(context, range);
  return { fixes, until, visits: await readVisits(context, { from: range.visitsFrom, to: until }) };
}
