import type { User } from '@sojourn/accounts';
import { replaceSilences } from '@sojourn/core/detection';
import { isWithin, subtractRanges, type TimeRange } from '@sojourn/core/time';
import { withdrawDeliveries } from '@sojourn/delivery';
import {
  changeVisit,
  deletedVisits,
  foundDuring,
  getVisit,
  isKnownVisit,
  timeOfVisit,
  type VisitRecord,
  visits,
} from '@sojourn/journal';
import { type InTransaction, inTransaction, type Platform } from '@sojourn/platform';
import { NotFoundError } from '@sojourn/runtime/errors';
import { allFinished } from '@sojourn/runtime/promises';
import { corrected } from './corrections.ts';
import { reviseCheckin } from './revision.ts';
import { eraseFromGroups, withdrawFromGroups } from './shared/withdrawal.ts';
import { asksAboutStay, dropQuestion } from './stays/questions.ts';
import { forgetVenueOf } from './unvisited-venues.ts';

const VISITS_AT_ONCE = 100;

interface Options {
  /** Also take down its posts. */
  undo: boolean;
}

/**
 * Replaces the visit with a tombstone: its id, and its times clamped to `keptFrom` or later. A trial's has no times.
 */
async function remove(
  transaction: InTransaction,
  userId: string,
  visit: VisitRecord,
  options: Options,
  keptFrom = 0,
): Promise<void> {
  const { id, origin } = visit;
  const { from, to } = timeOfVisit(visit, transaction.clock.now());
  const time = { from: Math.max(from, keptFrom), to: Math.max(to, keptFrom) };
  await transaction.store.remove(visits, userId, id);
  await transaction.store.put(deletedVisits, userId, id, { id, ...(origin !== 'trial' && time) });
  const trimmed = (visit.foundTimes ?? []).flatMap((found) =>
    subtractRanges(found, [
      { from, to },
      { from: 0, to: keptFrom },
    ]),
  );
  for (const [index, part] of trimmed.entries()) {
    await transaction.store.put(deletedVisits, userId, `${id}.${index}`, { ...part, id: `${id}.${index}` });
  }
  await withdrawDeliveries(transaction, userId, id, options);
}

/** Safe to repeat. The number is never used again. */
export function deleteVisit(platform: Platform, user: User, id: string, options: Options): Promise<void> {
  return inTransaction(platform, async (transaction) => {
    const visit = await getVisit(transaction.store, user.id, id);
    if (!visit && !(await isKnownVisit(transaction.store, user.id, id))) throw new NotFoundError('check-in');
    if (!visit) return;
    if (asksAboutStay(visit)) return dropQuestion(transaction, user.id, visit);
    await remove(transaction, user.id, visit, options);
    await reviseCheckin(transaction, user, visit);
    await withdrawFromGroups(transaction, user.id, visit);
    if (visit.place.kind) await forgetVenueOf(transaction.store, user.id, visit);
  });
}

/** Deletes every visit to the places, and gives their count. One at a time, as each rewrites the user's track. */
export async function deleteVisitsAt(
  platform: Platform,
  user: User,
  placeIds: string[],
  options: Options,
): Promise<number> {
  const where = { placeId: { in: placeIds } };
  let deleted = 0;
  for await (const rows of platform.store.pages(visits, user.id, {
    where,
    orderBy: 'arrivedAt',
    limit: VISITS_AT_ONCE,
  })) {
    for (const { id } of rows) await deleteVisit(platform, user, id, options);
    deleted += rows.length;
  }
  return deleted;
}

/** What is left of a visit that began before the erased range: it loses its end, or else has a gap. */
function withoutRange(visit: VisitRecord, range: TimeRange): VisitRecord {
  const { leftAt, silences, replaced } = visit;
  if (leftAt === null || leftAt >= range.to)
    return { ...visit, silences: replaceSilences(silences ?? [], [{ from: range.from, to: range.to, gap: true }]) };
  return {
    ...corrected(visit, { leftAt: Math.min(leftAt, range.from) }),
    leftUncertain: true,
    silences: silences?.flatMap((silence) => subtractRanges(silence, [{ from: range.from, to: Infinity }])),
    replaced: replaced?.filter(({ to }) => to <= range.from),
  };
}

/** Deletes the visits that began in the range, and gives their count. No other visit counts its time. */
export async function eraseVisits(
  platform: Platform,
  userId: string,
  range: TimeRange,
  options: Options,
): Promise<number> {
  const erase = (id: string): Promise<boolean> =>
    inTransaction(platform, async (transaction) => {
      const visit = await getVisit(transaction.store, userId, id);
      if (!visit) return false;
      const beganWithin = isWithin(visit.arrivedAt, range);
      // The erased range already stops the visit from being recreated, so the tombstone needs no time within it.
      if (beganWithin) await remove(transaction, userId, visit, options, range.to);
      else await transaction.store.put(visits, userId, id, withoutRange(visit, range));
      return beganWithin;
    });
  const where = { arrivedAt: { lt: range.to }, endsAt: { gte: range.from } };
  let deleted = 0;
  for await (const rows of platform.store.pages(visits, userId, {
    where,
    orderBy: 'arrivedAt',
    limit: VISITS_AT_ONCE,
  })) {
    deleted += (await allFinished(rows.map(({ id }) => erase(id)))).filter(Boolean).length;
  }
  await eraseFromGroups(platform, userId, range);
  // What was trimmed from a visit would tell where the person was.
  for (const { visit } of await foundDuring(platform.store, userId, range)) {
    await changeVisit(platform.store, userId, visit.id, (found) => ({
      ...found,
      foundTimes: found.foundTimes?.flatMap((time) => subtractRanges(time, [range])),
    }));
  }
  return deleted;
}
