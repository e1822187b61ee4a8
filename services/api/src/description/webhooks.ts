import { z } from 'zod';
import { json, type Operation, type Operations, parametersOf, type Schema, schemaOf } from './openapi.ts';
import { checkInData, deletionData, messageData, missedData, questionData } from './webhook-data.ts';

const EVENTS: Record<string, [summary: string, data: z.ZodType]> = {
  'checkin.created': ['An arrival', checkInData],
  'checkin.ended': ['A departure', checkInData],
  'checkin.updated': ['A check-in was corrected; of two corrections, the later `timestamp` holds', checkInData],
  'checkin.deleted': ['A check-in was deleted, or its delivery undone', deletionData],
  'trial.created': ['A simulated arrival', checkInData],
  'trial.ended': ['A simulated departure', checkInData],
  'trial.updated': ['A simulated visit was corrected', checkInData],
  'trial.deleted': ['A simulated visit was deleted, or its delivery undone', deletionData],
  'followed.created': ['Someone you follow has arrived', checkInData],
  'followed.ended': ['Someone you follow has left', checkInData],
  'followed.deleted': ['You undid the delivery of a `followed.created`', deletionData],
  'arrival.missed': ['An expected arrival has not come', missedData],
  'question.created': ['A visit waits for a yes', questionData],
  'notice.created': ['Something needs your attention', messageData],
  'test.created': ['You asked for a test', messageData],
};

const HEADERS = parametersOf(
  z.object({
    'webhook-id': z.string().describe('The same in every attempt at one event. Drop one that you have seen.'),
    'webhook-timestamp': z.string().describe('The time of this attempt, in epoch seconds.'),
    'webhook-signature': z
      .string()
      .describe(
        '`v1,` and the HMAC-SHA256 of `ID.TIMESTAMP.BODY` in base64, as Standard Webhooks defines it. The key is the destination’s secret after `whsec_`, decoded from base64.',
      ),
  }),
  'header',
);

const REPLIES: Operation['responses'] = {
  '2XX': { description: 'The event is taken.' },
  410: { description: 'Pauses the destination.' },
  429: { description: 'All of the destination’s deliveries wait, for `Retry-After` if it is given.' },
  default: { description: 'The event is sent again, for over a day.' },
};

function eventSchema(type: string, data: z.ZodType): Schema {
  const timestamp: Schema = { type: 'string', format: 'date-time', description: 'When the event was made.' };
  return {
    type: 'object',
    properties: { type: { type: 'string', const: type }, timestamp, data: schemaOf(data) },
    required: ['type', 'timestamp', 'data'],
    additionalProperties: false,
  };
}

/** What a webhook destination is sent. Tests hold real requests against it. */
export const WEBHOOKS: Operations = Object.fromEntries(
  Object.entries(EVENTS).map(([type, [summary, data]]) => {
    const requestBody = { required: true, content: json(eventSchema(type, data)) };
    return [
      type,
      { post: { summary, tags: ['webhooks'], security: [], parameters: HEADERS, requestBody, responses: REPLIES } },
    ];
  }),
);
