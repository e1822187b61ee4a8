import type { KeptFix } from '@sojourn/core/detection';
import { isoTime } from '@sojourn/core/time';
import type { Delivery } from '@sojourn/delivery';
import type { CheckinTrace } from '@sojourn/operations';
import { type Fields, fixFields } from '../replay/lines.ts';

type Moment = [at: number, fields: Fields];

function fixMoments(kind: string, fix: KeptFix | undefined, reveal: boolean): Moment[] {
  return fix ? [[fix.received, { kind, ...fixFields(fix, reveal), uploadMs: fix.received - fix.time }]] : [];
}

/** What a destination answered can quote the post, and so the place. Only Sojourn's own reasons are always shown. */
function deliveryMoments(
  { id, destination, post, state, reason, dueAt, attempts }: Delivery,
  reveal: boolean,
): Moment[] {
  const about = { event: post.event, to: destination.kind, key: id };
  const standing = { state, reason: reveal || attempts.length === 0 ? reason : undefined };
  return [
    [post.createdAt, { kind: 'planned', ...about, ...standing, nextAt: dueAt === null ? undefined : isoTime(dueAt) }],
    ...attempts.map(({ step, startedAt, endedAt, outcome, detail }): Moment => {
      const tookMs = endedAt === null ? undefined : endedAt - startedAt;
      return [startedAt, { kind: 'attempt', ...about, step, outcome, tookMs, detail: reveal ? detail : undefined }];
    }),
  ];
}

/** The check-in, then each moment of its path by the server's clock, with the time since the one before. */
export function traceFields({ userId, visit, firstFix, lastFix, deliveries }: CheckinTrace, reveal: boolean): Fields[] {
  const { id, number, status, origin, place, weak, late, logOnly, decidedAt, confirmedAt } = visit;
  const by = lastFix && (lastFix.received === decidedAt ? 'fix' : 'timer');
  const moments: Moment[] = [
    ...fixMoments('first-fix', firstFix, reveal),
    ...fixMoments('last-fix', lastFix === firstFix ? undefined : lastFix, reveal),
    [decidedAt, { kind: 'decided', by, dwellEndedAt: isoTime(visit.dwellEndedAt) }],
    [visit.recordedAt, { kind: 'recorded' }],
    ...(confirmedAt ? [[confirmedAt, { kind: 'confirmed' }] satisfies Moment] : []),
    ...deliveries.flatMap((delivery) => deliveryMoments(delivery, reveal)),
  ];
  moments.sort(([a], [b]) => a - b);
  const times = { arrivedAt: isoTime(visit.arrivedAt), leftAt: visit.leftAt === null ? null : isoTime(visit.leftAt) };
  const where = { placeId: place.id, place: reveal ? place.name : undefined };
  return [
    { kind: 'check-in', id, userId, number, status, origin, ...where, ...times, weak, late, logOnly },
    ...moments.map(([at, { kind, ...fields }], i) => ({
      kind,
      at: isoTime(at),
      afterMs: at - (moments[i - 1]?.[0] ?? at),
      ...fields,
    })),
  ];
}
