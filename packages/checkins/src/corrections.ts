import type { User } from '@sojourn/accounts';
import type { Place } from '@sojourn/core/geo';
import { planDeliveries } from '@sojourn/delivery';
import {
  cedeStays,
  foundTimesOf,
  placeSummary,
  requireVisibleVisit,
  requireVisit,
  type VenueChoice,
  type VisitRecord,
  visits,
  withoutSpareSpot,
} from '@sojourn/journal';
import { inTransaction, type Platform } from '@sojourn/platform';
import { ConflictError, InputError } from '@sojourn/runtime/errors';
import { reviseCheckin } from './revision.ts';
import { withdrawFromGroups } from './shared/withdrawal.ts';
import { keptPlace, resolveVenue } from './stays/new-visit.ts';
import { forgetVenueOf } from './unvisited-venues.ts';

export interface Correction {
  place?: Place;
  venue?: VenueChoice;
  /** Null removes it. */
  note?: string | null;
  tags?: string[];
  arrivedAt?: number;
  leftAt?: number;
}

export function refusePrivatePlace({ mode }: Place): void {
  if (mode === 'private') throw new InputError('placeId: a private place has no check-ins', { field: 'placeId' });
}

export function refuseBackwardVisit({ arrivedAt, leftAt }: Pick<VisitRecord, 'arrivedAt' | 'leftAt'>): void {
  if (leftAt !== null && leftAt < arrivedAt) throw new InputError('leftAt: is before the arrival', { field: 'leftAt' });
}

export function corrected(
  visit: VisitRecord,
  change: Partial<Pick<VisitRecord, 'place' | 'arrivedAt'>> & { leftAt?: number },
): VisitRecord {
  const { place, arrivedAt, leftAt } = change;
  const given = (['place', 'arrivedAt', 'leftAt'] as const).filter((field) => change[field] !== undefined);
  if (given.length === 0) return visit;
  const after: VisitRecord = {
    ...visit,
    ...(place && { place }),
    ...(arrivedAt !== undefined && { arrivedAt }),
    ...(leftAt !== undefined && { leftAt, leftUncertain: false }),
    corrected: [...new Set([...(visit.corrected ?? []), ...given])],
  };
  refuseBackwardVisit(after);
  return after;
}

/** The visit keeps its id and number, so fixes that are processed again cannot recreate the uncorrected visit. */
export async function correctVisit(
  platform: Platform,
  user: User,
  visitId: string,
  { place, venue: choice, note, tags, ...times }: Correction,
): Promise<VisitRecord> {
  if (place) refusePrivatePlace(place);
  const seen = await requireVisibleVisit(platform.store, user, visitId);
  const venue = choice && (await resolveVenue(platform, user, seen.spot ?? seen.place, choice));
  return inTransaction(platform, async (transaction) => {
    const { store, clock } = transaction;
    const before = await requireVisit(store, user.id, visitId);
    if (before.status !== 'checked-in' && (venue || before.spot))
      throw new ConflictError('This is not a check-in. Where it still asks, answer it first.');
    const movedTo = venue ? await keptPlace(store, user.id, venue) : place && placeSummary(place);
    const moved = corrected(before, { place: movedTo, ...times });
    const isRetimed = (times.arrivedAt ?? times.leftAt) !== undefined;
    const visit = {
      ...withoutSpareSpot(moved),
      logOnly: before.logOnly || place?.mode === 'log',
      ...(note !== undefined && { note: note ?? undefined }),
      ...(tags && { tags }),
      ...(isRetimed && { foundTimes: foundTimesOf(before, clock.now()) }),
      // It is the user's own now, so undoing its import leaves it.
      importId: undefined,
      // Choosing the venue is the user's yes to it.
      ...(venue && { confirmedAt: before.confirmedAt ?? clock.now() }),
    };
    await store.put(visits, user.id, visitId, visit);
    // No destination is told of tags.
    const isNews = moved !== before || note !== undefined;
    if (isNews && visit.status === 'checked-in') await planDeliveries(transaction, user, visit, 'correction');
    if (before.place.kind && before.place.id !== visit.place.id) await forgetVenueOf(store, user.id, before);
    if (moved !== before) await reviseCheckin(transaction, user, before, visit);
    if (before.place.id !== visit.place.id) await withdrawFromGroups(transaction, user.id, before, visit.place.id);
    if (isRetimed && visit.status === 'checked-in' && visit.origin !== 'trial') await cedeStays(store, user.id, visit);
    return visit;
  });
}
