import { placeTimeId } from '@sojourn/core/detection';
import type { Transaction } from '@sojourn/store';
import { stays } from '@sojourn/tracking';
import { isKnownVisit } from './deleted-visits.ts';
import { type VisitRecord, visitIdOf, visits } from './tables.ts';

/**
 * Replaces a stored stay with a visit that has no number and is delivered nowhere. Gives undefined where the stay has
 * gone or expired, so a second call adds nothing. The caller checks that neither the stay nor `place` is private.
 */
export async function turnStayIntoVisit(
  transaction: Transaction,
  userId: string,
  stayId: string,
  place: VisitRecord['place'],
  now: number,
): Promise<VisitRecord | undefined> {
  const stay = await transaction.get(stays, userId, stayId);
  if (!stay || stay.expiresAt <= now) return undefined;
  const { from, to, lat, lon, importId, replaced } = stay;
  const id = visitIdOf(userId, placeTimeId(place.id, from));
  await transaction.remove(stays, userId, stayId);
  if (await isKnownVisit(transaction, userId, id)) return undefined;
  const visit: VisitRecord = {
    id,
    status: 'checked-in',
    origin: importId === undefined ? 'detected' : 'imported',
    number: null,
    place,
    arrivedAt: from,
    dwellEndedAt: from,
    decidedAt: to,
    recordedAt: now,
    leftAt: to,
    leftUncertain: false,
    device: null,
    weak: false,
    late: false,
    logOnly: true,
    // Only a visit to a venue is hidden by where the person was.
    spot: place.kind === 'venue' ? { lat, lon } : undefined,
    importId,
    replaced,
  };
  await transaction.put(visits, userId, id, visit);
  return visit;
}
