import { isElsewhere, startsCooldown } from '@sojourn/checkins';
import type { Evidence, StoredVisit } from '@sojourn/core/analysis';
import type { Rules } from '@sojourn/core/detection';
import type { Place } from '@sojourn/core/geo';
import { SECOND, type TimeRange } from '@sojourn/core/time';
import { deletedVisits, timeOfVisit, type VisitRecord, visits } from '@sojourn/journal';
import type { StoreAndClock } from '@sojourn/platform';
import { maskedBatches, type PrivacyMask } from '@sojourn/tracking';
import { collectBounded } from './range.ts';

function isMoved({ corrected }: VisitRecord): boolean {
  return corrected?.includes('place') === true;
}

/** An unannounced visit that the user checked in by hand. */
function wasHeldBack({ device, confirmedAt, askUntil }: VisitRecord): boolean {
  return device !== null && confirmedAt !== undefined && askUntil === undefined;
}

function asStored(visit: VisitRecord, rules: Rules, now: number): StoredVisit {
  const { place, status, origin, logOnly, recordedAt, askUntil = 0 } = visit;
  return {
    ...timeOfVisit(visit, now),
    placeId: place.id,
    action: status !== 'checked-in' ? 'ask' : logOnly ? 'log' : 'check-in',
    isDetected: origin === 'detected' && !isMoved(visit) && !wasHeldBack(visit),
    madeAt: recordedAt,
    coolsUntil: startsCooldown(visit, rules) ? Infinity : askUntil,
  };
}

/** The kept fixes of a range, with its visits and any others whose cooldown at `place` reaches into it. */
export async function readEvidence(
  context: StoreAndClock,
  mask: PrivacyMask,
  rules: Rules,
  place: Pick<Place, 'id' | 'cooldown'>,
  range: TimeRange,
): Promise<Evidence> {
  const { store, clock } = context;
  const { user } = mask;
  const fixes = await collectBounded(maskedBatches(context, mask, range));
  const now = clock.now();
  const cooldownMs = place.cooldown * SECOND;
  const cooling = { placeId: place.id, arrivedAt: { gte: range.from - cooldownMs, lt: range.to + cooldownMs } };
  const [during, around, deleted] = await Promise.all([
    store.values(visits, user.id, {
      where: { arrivedAt: { lt: range.to }, endsAt: { gte: range.from } },
      orderBy: 'arrivedAt',
    }),
    store.values(visits, user.id, { where: cooling, orderBy: 'arrivedAt' }),
    store.values(deletedVisits, user.id, {
      where: { to: { gte: range.from }, from: { lte: range.to } },
      orderBy: 'to',
    }),
  ]);
  const distinct = new Map([...during, ...around].map((visit) => [visit.id, visit]));
  const real = [...distinct.values()].filter(
    (visit) => visit.origin !== 'trial' && !visit.unannounced && !isElsewhere(visit),
  );
  const declined = real.filter(({ status }) => status === 'declined');
  return {
    fixes,
    until: Math.min(now, range.to),
    visits: real.filter(({ status }) => status !== 'declined').map((visit) => asStored(visit, rules, now)),
    undone: [
      ...deleted.map(({ from = 0, to = 0 }) => ({ from, to })),
      ...declined.map((visit) => ({ ...timeOfVisit(visit, now), placeId: visit.place.id })),
      ...real.filter(isMoved).map((visit) => timeOfVisit(visit, now)),
    ],
  };
}
