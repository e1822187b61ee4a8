import { isOpenQuestion } from '@sojourn/checkins';
import { UNANNOUNCED_REASONS } from '@sojourn/core/detection';
import { isoTime, isoTimeOrNull, type TimeRange } from '@sojourn/core/time';
import { readVisitDeliveries } from '@sojourn/delivery';
import {
  expiryOf,
  gapsOf,
  isGuessed,
  timeSpent,
  VISIT_ORIGINS,
  VISIT_STATUSES,
  type VisitRecord,
} from '@sojourn/journal';
import type { Platform } from '@sojourn/platform';
import { groupBy } from '@sojourn/runtime/collections';
import { localityOf } from '@sojourn/venues/towns';
import { z } from 'zod';
import { deliveryJson, deliverySchema } from '../deliveries/views.ts';
import { timeOut } from '../http/schemas.ts';
import { guessJson, guessSchema } from '../venues/views.ts';

export const visitSchema = z
  .object({
    id: z.string(),
    number: z
      .number()
      .nullable()
      .describe('Null for a visit that is no check-in: unanswered, unannounced, imported or a trial.'),
    status: z.enum(VISIT_STATUSES),
    origin: z.enum(VISIT_ORIGINS),
    place: z.object({
      id: z.string().describe('Of a place in `/places`, or a venue in `/venues`. In a question, of the best guess.'),
      kind: z.enum(['place', 'venue']),
      name: z.string(),
      lat: z.number(),
      lon: z.number(),
      timeZone: z.string(),
      category: z.string().nullable(),
      credit: z.string().nullable().describe('Must be shown with the venue.'),
      town: z.string().nullable(),
      country: z.string().nullable().describe('An ISO 3166 code.'),
    }),
    note: z.string().nullable(),
    tags: z.array(z.string()).describe('Its own. Those of its place or venue apply too.'),
    automatic: z.boolean().describe('Sojourn guessed the venue, and you have not said yes to it.'),
    arrivedAt: timeOut,
    decidedAt: timeOut,
    leftAt: timeOut.nullable(),
    duration: z
      .number()
      .nullable()
      .describe('Seconds from arrival to departure, once that is known. It includes gaps.'),
    spent: z.number().describe('The seconds that count as time spent, so far. Gaps are left out, unless filled.'),
    estimated: z.number().describe('How many of those rest on silence: quiet time, filled gaps and an uncertain end.'),
    gaps: z
      .array(z.object({ from: timeOut, to: timeOut, filled: z.boolean() }))
      .describe('Times at which nothing shows that you were there. One that is still going on ends at the present.'),
    unannounced: z.enum(UNANNOUNCED_REASONS).nullable().describe('Why it was recorded with no number or delivery.'),
    expiresAt: timeOut.nullable().describe('When a visit outside the hours goes, as a stay would.'),
    leftUncertain: z.boolean().describe('The phone was silent around the departure.'),
    weak: z.boolean().describe('It rests on a single fix and silence.'),
    late: z.boolean().describe('It was found well after the fact.'),
    logOnly: z.boolean().describe('It is recorded, and delivered nowhere.'),
    corrected: z.boolean(),
    askUntil: timeOut.nullable().describe('When an open question expires.'),
    venues: z.array(guessSchema).describe('What an open question about a stay offers, likeliest first.'),
    deviceId: z.string().nullable(),
    deliveries: z.array(deliverySchema),
  })
  .meta({ id: 'Visit' });

type VisitJson = z.infer<typeof visitSchema>;

export function timesJson({ arrivedAt, leftAt }: VisitRecord): Pick<VisitJson, 'arrivedAt' | 'leftAt' | 'duration'> {
  const duration = leftAt === null ? null : Math.round((leftAt - arrivedAt) / 1000);
  return { arrivedAt: isoTime(arrivedAt), leftAt: isoTimeOrNull(leftAt), duration };
}

function secondsIn(ranges: TimeRange[]): number {
  return Math.round(ranges.reduce((sum, { from, to }) => sum + to - from, 0) / 1000);
}

export function spentJson(visit: VisitRecord, now: number): Pick<VisitJson, 'spent' | 'estimated' | 'gaps'> {
  const parts = timeSpent(visit, now);
  return {
    spent: secondsIn(parts),
    estimated: secondsIn(parts.filter(({ estimated }) => estimated)),
    gaps: gapsOf(visit, now).map(({ from, to, filled = false }) => ({ from: isoTime(from), to: isoTime(to), filled })),
  };
}

export function visitJson(visit: VisitRecord, now: number): Omit<VisitJson, 'deliveries'> {
  const { kind = 'place', category = null, credit = null } = visit.place;
  const asking = isOpenQuestion(visit, now);
  return {
    ...visit,
    ...timesJson(visit),
    ...spentJson(visit, now),
    unannounced: visit.unannounced ?? null,
    expiresAt: isoTimeOrNull(expiryOf(visit)),
    place: { ...visit.place, kind, category, credit, ...localityOf(visit.place) },
    note: visit.note ?? null,
    tags: visit.tags ?? [],
    automatic: isGuessed(visit),
    status: visit.status === 'asking' && !asking ? 'expired' : visit.status,
    decidedAt: isoTime(visit.decidedAt),
    corrected: visit.corrected !== undefined,
    askUntil: asking ? isoTimeOrNull(visit.askUntil) : null,
    venues: asking ? (visit.guesses ?? []).map(guessJson) : [],
    deviceId: visit.device,
  };
}

export async function withDeliveries(platform: Platform, userId: string, visits: VisitRecord[]): Promise<VisitJson[]> {
  const { store, clock } = platform;
  const planned = await readVisitDeliveries(store, userId, ...visits.map(({ id }) => id));
  const byVisit = groupBy(planned, ({ visitId }) => visitId);
  return visits.map((visit) => ({
    ...visitJson(visit, clock.now()),
    deliveries: byVisit.get(visit.id)?.map(deliveryJson) ?? [],
  }));
}

export async function oneWithDeliveries(platform: Platform, userId: string, visit: VisitRecord): Promise<VisitJson> {
  const [json] = await withDeliveries(platform, userId, [visit]);
  return json as VisitJson;
}
