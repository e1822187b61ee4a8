import { DATE_ORDERS } from '@sojourn/sources/files/values/dates';
import { z } from 'zod';
import { label } from '../http/schemas.ts';

export const fileQuery = z.strictObject({
  name: label.default('The file').describe('The file’s name, for messages. Its format is recognised by content.'),
  timeZone: z.string().max(100).optional().describe('For times that have no zone: Europe/Berlin, UTC or +02:00.'),
  dateOrder: z.enum(DATE_ORDERS).optional().describe('For dates such as 01/02/2024.'),
  encoding: z.string().max(100).optional().describe('For text that is not UTF-8, such as windows-1252 or utf-16.'),
});

/** The part of a route's schema that says that its body is a file. */
export const fileRequest = {
  consumes: ['application/octet-stream'],
  querystring: fileQuery,
  body: z.unknown().meta({ type: 'string', format: 'binary', description: 'The file itself, not a form.' }),
};

export const skippedSchema = z.array(
  z
    .object({
      what: z.enum(['records', 'fixes', 'visits', 'stays', 'places']),
      reason: z.string().describe('Completes "Skipped 3 visits: …".'),
      count: z.number(),
      first: z.string().optional().describe('Where the first was, such as "line 12".'),
    })
    .meta({ id: 'Skipped' }),
);
