import { isOpenQuestion } from '@sojourn/checkins';
import { isoTime, isoTimeOrNull } from '@sojourn/core/time';
import { VISIT_ORIGINS, VISIT_STATUSES, type VisitRecord } from '@sojourn/journal';
import type { Platform } from '@sojourn/platform';
import { z } from 'zod';
import { deliveriesOfVisits, deliverySchema } from '../deliveries/views.ts';
import { timeOut } from '../http/schemas.ts';

export const visitSchema = z
  .object({
    id: z.string(),
    number: z.number().nullable().describe('Null for a visit that is no check-in: unanswered, imported or a trial.'),
    status: z.enum(VISIT_STATUSES),
    origin: z.enum(VISIT_ORIGINS),
    place: z.object({ id: z.string(), name: z.string(), lat: z.number(), lon: z.number(), timeZone: z.string() }),
    arrivedAt: timeOut,
    decidedAt: timeOut,
    leftAt: timeOut.nullable(),
    duration: z.number().nullable().describe('Seconds, once the departure is known.'),
    leftUncertain: z.boolean().describe('The phone was silent around the departure.'),
    weak: z.boolean().describe('It rests on a single fix and silence.'),
    late: z.boolean().describe('It was found well after the fact.'),
    logOnly: z.boolean().describe('It is recorded, and delivered nowhere.'),
    corrected: z.boolean(),
    askUntil: timeOut.nullable().describe('When an open question expires.'),
    deviceId: z.string().nullable(),
    deliveries: z.array(deliverySchema),
  })
  .meta({ id: 'Visit' });

type VisitJson = z.infer<typeof visitSchema>;

export function visitJson(visit: VisitRecord, now: number): Omit<VisitJson, 'deliveries'> {
  const { id, number, origin, place, arrivedAt, leftAt, leftUncertain, weak, late, logOnly } = visit;
  const asking = isOpenQuestion(visit, now);
  return {
    id,
    number,
    status: visit.status === 'asking' && !asking ? 'expired' : visit.status,
    origin,
    place,
    arrivedAt: isoTime(arrivedAt),
    decidedAt: isoTime(visit.decidedAt),
    leftAt: isoTimeOrNull(leftAt),
    duration: leftAt === null ? null : Math.round((leftAt - arrivedAt) / 1000),
    leftUncertain,
    weak,
    late,
    logOnly,
    corrected: visit.corrected !== undefined,
    askUntil: asking ? isoTimeOrNull(visit.askUntil) : null,
    deviceId: visit.device,
  };
}

export async function withDeliveries(platform: Platform, userId: string, visits: VisitRecord[]): Promise<VisitJson[]> {
  const deliveries = await deliveriesOfVisits(
    platform,
    userId,
    visits.map(({ id }) => id),
  );
  return visits.map((visit) => ({
    ...visitJson(visit, platform.clock.now()),
    deliveries: deliveries.get(visit.id) ?? [],
  }));
}

export async function oneWithDeliveries(platform: Platform, userId: string, visit: VisitRecord): Promise<VisitJson> {
  const [json] = await withDeliveries(platform, userId, [visit]);
  return json as VisitJson;
}
