import type { User } from '@sojourn/accounts';
import { followedPath, LONGEST_RIDE_MS, type Trip, tripsAndGaps } from '@sojourn/core/analysis';
import { type KeptFix, markerOf } from '@sojourn/core/detection';
import {
  DAY,
  localDate,
  MINUTE,
  startOfDay,
  subtractRanges,
  type TimeRange,
  WIDEST_OFFSET_MS,
} from '@sojourn/core/time';
import { openGapsOf } from '@sojourn/journal';
import type { StoreAndClock } from '@sojourn/platform';
import { mapInSlices, runInSlices } from '@sojourn/runtime/time-slices';
import { maskedBatches, PrivacyMask, storedTrack } from '@sojourn/tracking';
import { collectBounded } from '../history/range.ts';
import { type Entry, readEntries } from './entries.ts';

/** A visit or stay this close to a midnight says in which zone it fell. */
const AROUND_MS = DAY + WIDEST_OFFSET_MS;
/** A shorter silence up to the present is only the wait for the next upload. */
const NEXT_UPLOAD_MS = 20 * MINUTE;

export interface Day {
  range: TimeRange;
  entries: Entry[];
  trips: Trip[];
  gaps: TimeRange[];
  earlier: string | null;
  later: string | null;
}

function firstDate({ from, timeZone }: Entry): string {
  return localDate(from, timeZone);
}

function lastDate({ from, to, timeZone }: Entry): string {
  return localDate(Math.max(from, to - 1), timeZone);
}

/** When a date began for the person: in the zone that they were in, so that a traveller's days neither overlap nor part. */
function midnightOf(date: number, entries: Entry[], fallbackZone: string): number {
  const near = entries.filter(({ from, to }) => from < date + AROUND_MS && to >= date - AROUND_MS);
  const zones = new Set(near.map(({ timeZone }) => timeZone));
  const midnights = new Map([...zones].map((zone) => [zone, startOfDay(date, zone)]));
  const [nearest] = near
    .map(({ from, to, timeZone }) => {
      const time = midnights.get(timeZone) ?? date;
      return { time, apartMs: Math.max(0, from - time, time - to) };
    })
    .sort((a, b) => a.apartMs - b.apartMs);
  return nearest?.time ?? startOfDay(date, fallbackZone);
}

/** Fixes beside a private place are left out too, or the distance to a hidden stay would tell where it was. */
async function readFixes(context: StoreAndClock, mask: PrivacyMask, { from, to }: TimeRange): Promise<KeptFix[]> {
  const wider = { from: from - LONGEST_RIDE_MS, to: to + LONGEST_RIDE_MS };
  const fixes = await collectBounded(maskedBatches(context, mask, wider));
  return mapInSlices(mask.user.id, fixes, (fix) => (!fix.private && mask.hidesStay(fix) ? markerOf(fix) : fix));
}

/** The nearest dates before and after `day` that have a visit or a stay. `around` are those read for the day. */
async function neighbours(
  context: StoreAndClock,
  mask: PrivacyMask,
  day: string,
  around: Entry[],
  read: TimeRange,
): Promise<Pick<Day, 'earlier' | 'later'>> {
  const [before, after] = await Promise.all([
    readEntries(context, mask.user, mask, { to: read.from }, { limit: 1, earliestFirst: false }),
    readEntries(context, mask.user, mask, { from: read.to }, { limit: 1 }),
  ]);
  const [yesterday, tomorrow] = [-DAY, DAY].map((ms) => localDate(Date.parse(day) + ms, 'UTC')) as [string, string];
  const spans = [...before, ...around, ...after].map((entry) => [firstDate(entry), lastDate(entry)] as const);
  const earlier = spans.filter(([first]) => first < day).map(([, last]) => (last < day ? last : yesterday));
  const later = spans.filter(([, last]) => last > day).map(([first]) => (first > day ? first : tomorrow));
  return { earlier: earlier.sort().at(-1) ?? null, later: later.sort()[0] ?? null };
}

/** What a date holds. `timeZone` is used only where no visit or stay near it gives one. */
export async function readDay(context: StoreAndClock, user: User, day: string, timeZone: string): Promise<Day> {
  const [date, now] = [Date.parse(day), context.clock.now()];
  const read = { from: date - AROUND_MS, to: date + DAY + AROUND_MS };
  const mask = await PrivacyMask.load(context.store, user);
  const around = await readEntries(context, user, mask, read);
  const range = { from: midnightOf(date, around, timeZone), to: midnightOf(date + DAY, around, timeZone) };
  const entries = around.filter((entry) => firstDate(entry) <= day && day <= lastDate(entry));

  const isTimed = (entry: Entry): boolean =>
    entry.to > entry.from && (entry.kind === 'stay' || entry.visit.origin !== 'trial');
  const path = await runInSlices(user.id, followedPath(await readFixes(context, mask, range)));
  const erased = (await storedTrack(context.store, user.id))?.state.erased ?? [];
  const offRecord = [...mask.rules.unrecorded, ...erased];
  const { trips, gaps } = tripsAndGaps(
    { from: range.from, to: Math.min(range.to, now) },
    around
      .filter(isTimed)
      .flatMap((entry) => subtractRanges(entry, entry.kind === 'visit' ? openGapsOf(entry.visit, now) : [])),
    path,
    offRecord,
  );
  // On a day of mere check-ins, or of nothing, there was no recording for a gap to interrupt.
  const wasRecorded = trips.length > 0 || entries.some(isTimed);
  return {
    range,
    entries,
    trips,
    gaps: wasRecorded ? gaps.filter(({ from, to }) => to < now || now - from > NEXT_UPLOAD_MS) : [],
    ...(await neighbours(context, mask, day, around, read)),
  };
}
