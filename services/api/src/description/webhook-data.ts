import { z } from 'zod';
import { timeOut } from '../http/schemas.ts';

const subject = {
  userId: z.string().optional().describe('The account that it is about. Absent for an application’s person.'),
  person: z.string().optional().describe('The application’s own id for the person that it is about.'),
  groupId: z.string().optional().describe('Set where it comes from a group.'),
};

const memberNews = z.object({
  name: z.string().describe('The name of the group’s member.'),
  text: z.string().describe('The news in words.'),
  expectedBy: timeOut.nullable().describe('The time of an expected arrival that the member has missed.'),
});

const placeName = z.object({ id: z.string(), name: z.string(), timeZone: z.string() });
const identity = {
  id: z.string().describe('The same in every event of one check-in.'),
  number: z
    .number()
    .nullable()
    .describe('Counts the user’s check-ins, or the group’s. Null for a trial or a follower.'),
};

export const checkInData = z
  .object({
    ...identity,
    ...subject,
    place: placeName.extend({
      lat: z.number(),
      lon: z.number(),
      kind: z.enum(['place', 'venue']),
      externalId: z.string().optional().describe('The application’s own id for it.'),
      tags: z.array(z.string()).optional().describe('Those that the application gave it.'),
      metadata: z.record(z.string(), z.unknown()).optional().describe('As the application gave it.'),
      category: z.string().optional().describe('A venue’s.'),
      credit: z.string().optional().describe('To show beside a venue’s name.'),
    }),
    arrivedAt: timeOut,
    leftAt: timeOut.nullable(),
    leftUncertain: z.boolean().describe('The time of leaving is an estimate.'),
    weak: z.boolean().describe('It rests on one fix and then silence.'),
    late: z.boolean().describe('It was found over 15 minutes after the arrival, or once they had left.'),
    note: z.string().nullable(),
    ...memberNews.partial().shape,
  })
  .meta({ id: 'CheckInEventData' });

export const deletionData = z.object({ ...identity, ...subject }).meta({ id: 'DeletionEventData' });

export const missedData = z
  .object({
    userId: z.string(),
    groupId: z.string(),
    ...memberNews.shape,
    expectationId: z.string(),
    place: placeName,
    phoneSilent: z.literal(true).optional().describe('Only where they have agreed that it be told.'),
  })
  .meta({ id: 'MissedArrivalEventData' });

export const messageData = z
  .object({ userId: z.string(), text: z.string(), link: z.string().optional().describe('A page to open.') })
  .meta({ id: 'MessageEventData' });

export const questionData = messageData
  .extend({
    yes: z.string().describe('An address to POST to, which checks in.'),
    no: z.string().describe('An address to POST to, which declines.'),
    others: z
      .array(z.object({ name: z.string(), category: z.string().optional(), url: z.string() }))
      .describe('Further venues, each with the address that checks in there.'),
    credit: z.string().optional().describe('To show beside the venues’ names.'),
  })
  .meta({ id: 'QuestionEventData' });
