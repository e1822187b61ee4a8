import { isoTime, isoTimeOrNull } from '@sojourn/core/time';
import {
  ATTEMPT_OUTCOMES,
  ATTEMPT_STEPS,
  actionsOf,
  DELIVERY_ACTIONS,
  DELIVERY_STATES,
  type Delivery,
} from '@sojourn/delivery';
import { DELIVERY_EVENTS, KIND_NAMES } from '@sojourn/destinations/port';
import { z } from 'zod';
import { timeOut } from '../http/schemas.ts';

export const kindName = z.enum(KIND_NAMES);

const attemptSchema = z
  .object({
    step: z.enum(ATTEMPT_STEPS),
    startedAt: timeOut,
    endedAt: timeOut.nullable(),
    outcome: z.enum(ATTEMPT_OUTCOMES),
    detail: z.string().nullable(),
  })
  .meta({ id: 'Attempt' });

export const deliverySchema = z
  .object({
    id: z.string().describe('The idempotency key.'),
    checkinId: z.string().nullable(),
    userId: z.string().nullable().describe('The member of a group whom it tells of. Null for your own.'),
    person: z.string().nullable().describe("In place of `userId`: an application's own id for one of its people."),
    placeId: z.string().nullable(),
    placeName: z.string().nullable(),
    placeKind: z.enum(['place', 'venue']).nullable(),
    venueId: z.string().nullable().describe("The destination's own id for the venue, where it was imported with one."),
    destination: z.object({ id: z.string(), kind: kindName, name: z.string() }),
    event: z.enum(DELIVERY_EVENTS),
    state: z.enum(DELIVERY_STATES),
    reason: z.string().nullable().describe('Why it is in that state, in words fit to show.'),
    text: z.string().nullable().describe('What it says. Null where it is sent as data alone.'),
    url: z.string().nullable().describe('The post, or the share link that is offered.'),
    createdAt: timeOut,
    nextAttemptAt: timeOut.nullable(),
    attempts: z.array(attemptSchema),
    actions: z.array(z.enum(DELIVERY_ACTIONS)).describe('What `POST /deliveries/{id}/{action}` takes now.'),
  })
  .meta({ id: 'Delivery' });

export function deliveryJson(delivery: Delivery): z.infer<typeof deliverySchema> {
  const { id, visitId, destination, post, state, reason, receipt, dueAt, lease, attempts } = delivery;
  const { place } = post.checkIn ?? post.news?.missed ?? {};
  const about = post.news?.person;
  return {
    id,
    checkinId: visitId ?? post.checkIn?.id ?? null,
    userId: about && about.externalId === undefined ? about.id : null,
    person: about?.externalId ?? null,
    placeId: place?.id ?? null,
    placeName: place?.name ?? null,
    placeKind: post.checkIn ? (post.checkIn.place.kind ?? 'place') : null,
    venueId: post.venueId ?? null,
    destination,
    event: post.event,
    state,
    reason,
    text: post.text || null,
    url: (state !== 'undone' && receipt?.url) || null,
    createdAt: isoTime(post.createdAt),
    nextAttemptAt: isoTimeOrNull((state === 'waiting' || state === 'undoing') && !lease ? dueAt : null),
    attempts: attempts.map((attempt) => ({
      ...attempt,
      startedAt: isoTime(attempt.startedAt),
      endedAt: isoTimeOrNull(attempt.endedAt),
    })),
    actions: actionsOf(delivery),
  };
}
