import { changeUser } from '@sojourn/accounts';
import { subtractRanges, type TimeRange } from '@sojourn/core/time';
import { gapsOf, timeOfVisit, timeSpent, type VisitRecord, visits } from '@sojourn/journal';
import { type InTransaction, inTransaction, type Platform } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';
import { type Track, trackForUpdate } from '@sojourn/tracking';

/** The processor rewrites the track and an import the user's row, so either starts over and sees the edit. */
export function editVisits<Result>(
  platform: Platform,
  userId: string,
  edit: (transaction: InTransaction, track: Track) => Promise<Result>,
): Promise<Result> {
  return inTransaction(platform, async (transaction) => {
    await changeUser(transaction.store, userId, (unchanged) => unchanged);
    return edit(transaction, await trackForUpdate(transaction, userId));
  });
}

/** Detection knows a visit under way by its id, and has yet to give it its end and its silences. */
export function requireFinished(visit: VisitRecord, { state }: Track, now: number): void {
  const { status, origin, leftAt, place } = visit;
  if (status !== 'checked-in' || origin === 'trial')
    throw new ConflictError('A question or a simulated visit cannot be merged or split.');
  const { to } = timeOfVisit(visit, now);
  const isThere = to > now || state.visits.some(({ placeId, arrivedAt }) => placeId === place.id && arrivedAt <= to);
  if (leftAt === null && (origin === 'detected' || (origin === 'manual' && isThere)))
    throw new ConflictError('That visit is still under way. Do this once it has ended.');
}

/** The visits and open questions at a place that share more than an end with the range. */
export async function visitsWithin(
  { store }: InTransaction,
  userId: string,
  placeId: string,
  { from, to }: TimeRange,
): Promise<VisitRecord[]> {
  const status = { in: ['checked-in', 'asking'] };
  const where = { placeId, arrivedAt: { lt: to }, endsAt: { gt: from }, status, origin: { ne: 'trial' } };
  return store.values(visits, userId, { where, orderBy: 'arrivedAt' });
}

/** The silences of a part of the visit, such that the part's time counts as it did in the whole. */
export function silencesDuring(
  visit: VisitRecord,
  range: TimeRange,
  now: number,
): NonNullable<VisitRecord['silences']> {
  const gaps = gapsOf(visit, now);
  const quiet = timeSpent(visit, now).flatMap(({ estimated, ...part }) =>
    estimated ? subtractRanges(part, gaps) : [],
  );
  return [...gaps, ...quiet]
    .map((silence) => ({ ...silence, from: Math.max(silence.from, range.from), to: Math.min(silence.to, range.to) }))
    .filter(({ from, to }) => from < to)
    .sort((a, b) => a.from - b.from);
}
