import type { KeptFix } from '@sojourn/core/detection/decision';
import type { History, RecordedVisit, RerunRange } from '@sojourn/core/detection/late';
import { BeyondVicinity, longestCooldownMs, placeById, placesNear, type Rules } from '@sojourn/core/detection/rules';
import { SECOND, type TimeRange } from '@sojourn/core/time/time';
import { deletedDuring } from '@sojourn/journal/deleted-visits';
import { isStanding, type VisitRecord, visits } from '@sojourn/journal/tables';
import { LONGEST_VISIT_MS, timeOfVisit } from '@sojourn/journal/visits';
import type { Store } from '@sojourn/store/store';
import { keptFixBatches } from '@sojourn/tracking/history/fixes';
import type { Track } from '@sojourn/tracking/tables';
import type { TrackContext } from './absorb.ts';
import { startsCooldown } from './revision.ts';

/** A longer backlog is rerun in steps, so that other users wait for only a few tens of milliseconds. */
const FIXES_A_STEP = 10_000;
/** Weighing a fix against this many places costs as much again as the fix itself. */
const PLACES_A_FIX = 4;

/** A visit that the user corrected is also known as it was found, and one whose place has gone by its time alone. */
function asRecorded(visit: VisitRecord, rules: Rules): RecordedVisit[] {
  const { place, dwellEndedAt, corrected, leftAt, leftUncertain, device } = visit;
  const time = timeOfVisit(visit, dwellEndedAt);
  const seenAt = leftUncertain || leftAt === null ? Math.min(time.to, Math.max(time.from, dwellEndedAt)) : undefined;
  const cools = startsCooldown(visit, rules);
  const recorded: RecordedVisit[] = [{ placeId: place.id, ...time, cools, ...(device && { device, seenAt }) }];
  if (corrected?.includes('place') || !placeById(rules, place.id)) recorded.push({ placeId: null, ...time });
  if (corrected) recorded.push({ placeId: place.id, from: dwellEndedAt, to: dwellEndedAt });
  return recorded;
}

function bearsOn(range: TimeRange, { placeId, from, to, cools }: RecordedVisit, rules: Rules): boolean {
  const cooldownMs = cools && placeId ? (placeById(rules, placeId)?.cooldown ?? 0) * SECOND : 0;
  return from < range.to + cooldownMs && Math.max(to, from + cooldownMs) >= range.from;
}

async function readVisits(
  store: Store,
  { user, rules }: TrackContext,
  track: Track,
  range: TimeRange,
): Promise<RecordedVisit[]> {
  const margin = Math.max(LONGEST_VISIT_MS, longestCooldownMs(rules));
  const stored = (track.outbox?.entries ?? []).flatMap((entry) => (entry.kind === 'visit' ? [entry.visit] : []));
  const arrivals = { order: 'arrival', from: range.from - margin, to: range.to + margin };
  for await (const rows of store.pages(visits, user.id, arrivals)) {
    stored.push(...rows.map(({ value }) => value).filter(isStanding));
  }
  const deleted = (await deletedDuring(store, user.id, range)).map(({ from, to }) => ({ placeId: null, from, to }));
  return stored
    .flatMap((visit) => (visit.origin === 'trial' ? [] : asRecorded(visit, rules)))
    .filter((visit) => bearsOn(range, visit, rules))
    .concat(deleted);
}

/** The fixes of one step, and the time at which the next step starts. */
async function readFixes(
  store: Store,
  { user, rules }: TrackContext,
  track: Track,
  range: TimeRange,
): Promise<Omit<History, 'visits'>> {
  const fixes: KeptFix[] = [];
  let cost = 0;
  for await (const batch of keptFixBatches(store, user, range, track.tail)) {
    for (const fix of batch) {
      if (cost >= FIXES_A_STEP && fix.time !== fixes.at(-1)?.time) return { fixes, until: fix.time };
      fixes.push(fix);
      cost += 1 + (fix.private ? 0 : placesNear(rules, fix).length / PLACES_A_FIX);
    }
  }
  return { fixes, until: range.to };
}

/** What the next step of a rerun over late fixes needs. */
export async function readRerunHistory(
  store: Store,
  context: TrackContext,
  track: Track,
  range: RerunRange,
): Promise<History> {
  if (context.rules.known) throw new BeyondVicinity();
  const { fixes, until } = await readFixes(store, context, track, range);
  return { fixes, until, visits: await readVisits(store, context, track, { from: range.visitsFrom, to: until }) };
}
