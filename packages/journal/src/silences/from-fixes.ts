import { getUser } from '@sojourn/accounts';
import {
  accuracyOf,
  addSilences,
  indexPauses,
  isStated,
  type KeptFix,
  LONGEST_SILENCE_MS,
  placeById,
  QUIET_AFTER_MS,
  type Rules,
  replaceSilences,
  type Silence,
  silencesBetween,
} from '@sojourn/core/detection';
import { distanceMetres, metresOutside } from '@sojourn/core/geo';
import { mergeRanges, type TimeRange, touchesMerged } from '@sojourn/core/time';
import type { Platform, StoreAndClock } from '@sojourn/platform';
import { rethrowOutage } from '@sojourn/runtime/errors';
import { allFinished } from '@sojourn/runtime/promises';
import { nextSlice } from '@sojourn/runtime/time-slices';
import { EVERYONE, type Transaction } from '@sojourn/store';
import { keptFixBatches, storedTrack } from '@sojourn/tracking';
import { isUnmeasured, type VisitRecord, visits } from '../tables.ts';
import { changeVisit } from '../visits.ts';

const VISITS_AT_ONCE = 20;
/** A fix is elsewhere if it lies this far outside, beyond twice its accuracy. */
const ELSEWHERE_METRES = 300;

/** A tablet that lies at home says nothing of where its owner is. */
function isWithPerson({ device }: VisitRecord, followed: string | undefined, fix: KeptFix): boolean {
  return device === null || fix.device === device || fix.device === followed;
}

function isElsewhere(visit: VisitRecord, rules: Rules, fix: KeptFix): boolean {
  if (fix.private) return true;
  const place = placeById(rules, visit.place.id);
  const metres = place ? metresOutside(place, fix) : distanceMetres(visit.spot ?? visit.place, fix);
  return metres > 2 * accuracyOf(fix) + ELSEWHERE_METRES;
}

/** What is left of a silence once the person is known to have been there at these times. */
function splitAt(silence: Silence, times: number[]): Silence[] {
  const ends = [...times.filter((time) => time > silence.from && time < silence.to), silence.to];
  if (ends.length === 1) return [silence];
  return ends.flatMap((to, index) => silencesBetween(ends[index - 1] ?? silence.from, to));
}

/** Fixes at the place shorten a silence. Fixes elsewhere make a gap of the time until the next one there. */
function revised(silence: Silence, fixes: KeptFix[], isAway: (fix: KeptFix) => boolean): Silence[] {
  const within = fixes.filter(({ time }) => time > silence.from && time < silence.to);
  const [first, last] = [within.findIndex(isAway), within.findLastIndex(isAway)];
  const here = within.flatMap((fix) => (isAway(fix) ? [] : fix.time));
  // One fix may be an outlier.
  if (first === last) return splitAt(silence, here);
  const away: Silence = {
    from: within[first]?.time ?? silence.from,
    to: within[last + 1]?.time ?? silence.to,
    gap: true,
  };
  return replaceSilences(splitAt(silence, here), [away]);
}

/** Revises the silences that late fixes, in order of time, fall into. A gap that the user filled stays as it is. */
export async function applyLateFixes(
  transaction: Transaction,
  userId: string,
  { rules, followed }: { rules: Rules; followed: string | undefined },
  fixes: KeptFix[],
): Promise<void> {
  const [first, last] = [fixes[0], fixes.at(-1)];
  if (!first || !last) return;
  const where = { arrivedAt: { lt: last.time }, endsAt: { gt: first.time } };
  for (const { id, silences } of await transaction.valuesWithUnsaved(visits, userId, { where, orderBy: 'arrivedAt' })) {
    if (!silences) continue;
    await changeVisit(transaction, userId, id, (visit) => {
      const own = fixes.filter((fix) => isWithPerson(visit, followed, fix));
      const after = visit.silences?.flatMap((silence) =>
        silence.filled ? silence : revised(silence, own, (fix) => isElsewhere(visit, rules, fix)),
      );
      return { ...visit, silences: after && replaceSilences([], after) };
    });
  }
}

/** The silences that begin with a kept fix of the visit. Where its fixes have expired, nothing can be told. */
async function keptSilences(context: StoreAndClock, userId: string, visit: VisitRecord): Promise<Silence[]> {
  const { arrivedAt, leftAt, corrected, importId } = visit;
  // No fix that waits in the journal ends a visit's silence, as that is an event.
  const [user, track] = await Promise.all([getUser(context.store, userId), storedTrack(context.store, userId)]);
  if (!user) return [];
  const offRecord = mergeRanges([...indexPauses(user.pauses).unrecorded, ...(track?.state.erased ?? [])]);
  const now = context.clock.now();
  const end = leftAt ?? now;
  // The fix after the end says how long the last silence was.
  const range: TimeRange = { from: arrivedAt, to: Math.min(now, end + LONGEST_SILENCE_MS + 1) };
  const found: Silence[] = [];
  let last: KeptFix | undefined;
  let nextAt = range.to;
  for await (const batch of keptFixBatches(context, user, range, { tail: track?.tail ?? [], liveOnly: !importId })) {
    await nextSlice(userId);
    const own = batch.filter((fix) => isWithPerson(visit, track?.state.followed, fix));
    const after = own.find(({ time }) => time > end);
    for (const fix of own.filter(({ time }) => time <= end)) {
      const isSilent = last && (fix.time - last.time > QUIET_AFTER_MS || touchesMerged(offRecord, last.time, fix.time));
      if (last && isSilent && (last.private || !isStated(last, fix)))
        found.push(...silencesBetween(last.time, fix.time, offRecord));
      last = fix;
    }
    nextAt = after?.time ?? nextAt;
    if (after) break;
  }
  // An end that the user gave needs no fix to bear it out.
  const hasSilentEnd = leftAt !== null && !corrected?.includes('leftAt');
  return last && hasSilentEnd && last.time < end ? [...found, ...silencesBetween(last.time, nextAt, offRecord)] : found;
}

async function measure(platform: Platform, userId: string, visit: VisitRecord): Promise<void> {
  // History that cannot be read must not hold up the visits behind this one.
  const found = await keptSilences(platform, userId, visit).catch((err) => {
    rethrowOutage(err);
    platform.log.error({ err, userId }, 'The fixes of a visit could not be read, so it may lack its gaps');
    return [];
  });
  await changeVisit(platform.store, userId, visit.id, (current) => {
    if (!isUnmeasured(current) || current.leftAt !== visit.leftAt) return undefined;
    const silences = addSilences(current.silences ?? [], found);
    return { ...current, silences: silences.length > 0 ? silences : undefined, silencesKnown: true };
  });
}

/**
 * For maintenance: gives their silences to visits that the live decision did not follow from start to end, such as
 * those made of stays or stored by 0.1.0. Each is done in one write. Says whether more may be waiting.
 */
export async function measureVisits(platform: Platform): Promise<boolean> {
  const query = { where: { unmeasuredSince: { gte: 0 } }, orderBy: 'unmeasuredSince', limit: VISITS_AT_ONCE } as const;
  const due = await platform.store.list(visits, EVERYONE, query);
  await allFinished(due.map(({ owner, value }) => measure(platform, owner, value)));
  return due.length === VISITS_AT_ONCE;
}
