import { MAX_GROUP_BYTES, MAX_GROUP_FIXES } from '@sojourn/sources/push/group-batch';
import { MAX_BATCH_BYTES, MAX_BATCH_FIXES } from '@sojourn/sources/push/protocol';
import { z } from 'zod';
import { groupParams } from '../groups/access.ts';
import { errorReply } from './errors.ts';
import { json, type Operation, type Operations, parametersOf, schemaOf } from './openapi.ts';
import { PHONE_PROTOCOLS, type Upload } from './phone-protocols.ts';
import { keySecurity } from './security.ts';

const fix = z.object({
  time: z.union([z.string(), z.number()]).describe('ISO 8601 with a zone, or epoch seconds or milliseconds.'),
  lat: z.number().min(-90).max(90),
  lon: z.number().min(-180).max(180),
  accuracy: z.number().optional().describe('In metres.'),
  speed: z.number().optional().describe('In metres a second.'),
});
const personFix = z.object({ person: z.string().describe('Your own id. A new one adds a person.'), ...fix.shape });

const refusal = z.object({
  index: z.number().describe('Its position in `fixes`, from 0.'),
  reason: z.enum(['no-position', 'no-time']),
});
const personRefusal = refusal.extend({
  reason: z.enum([...refusal.shape.reason.options, 'no-person', 'too-many-people']),
  person: z.string().optional(),
});

function batchOf(item: z.ZodObject, refused: z.ZodObject, mostFixes: number, mostBytes: number): Upload {
  return {
    description: `A batch holds up to ${mostFixes.toLocaleString('en')} fixes and ${mostBytes / 2 ** 20} MB, in any order. Sending it twice does no harm.`,
    methods: ['post'],
    requestBody: { required: true, content: json(schemaOf(z.object({ fixes: z.array(item) }), 'input')) },
    reply: z.object({ accepted: z.number(), refused: z.array(refused).describe('The fixes that were left out.') }),
  };
}

const SCRIPT: Upload = {
  summary: 'Send one device’s fixes',
  ...batchOf(fix, refusal, MAX_BATCH_FIXES, MAX_BATCH_BYTES),
};

const GROUP: Upload = {
  summary: 'Send the fixes of many of a group’s people',
  parameters: parametersOf(groupParams, 'path'),
  responses: { 429: errorReply('TooMany') },
  ...batchOf(personFix, personRefusal, MAX_GROUP_FIXES, MAX_GROUP_BYTES),
};

const TOKEN_IN_PATH = parametersOf(z.object({ token: z.string().describe('The device’s token.') }), 'path');

function operationsOf(
  { methods, reply, requestBody, ...upload }: Upload,
  more: Pick<Operation, 'security' | 'parameters'>,
): Record<string, Operation> {
  const responses = {
    200: { description: 'The fixes that could be used are durable.', content: json(schemaOf(reply)) },
    401: errorReply('Unauthorized'),
    403: errorReply('Forbidden'),
    '4XX': errorReply('Refused'),
    503: errorReply('Unavailable'),
    ...upload.responses,
  };
  const operation = { tags: ['uploads'], ...upload, ...more, responses };
  return Object.fromEntries(
    methods.map((method) => [method, method === 'get' ? operation : { ...operation, requestBody }]),
  );
}

function devicePaths([name, upload]: [string, Upload]): [string, Operations[string]][] {
  const inPath = { ...upload, summary: `${upload.summary}, with the token in the path` };
  const parameters = [...TOKEN_IN_PATH, ...(upload.parameters ?? [])];
  return [
    [`/ingest/${name}`, operationsOf(upload, { security: [{ deviceToken: [] }, { deviceLogin: [] }] })],
    [`/ingest/${name}/{token}`, operationsOf(inPath, { security: [], parameters })],
  ];
}

/** The collector reads these with no schema, for speed. Tests hold its routes and replies against this description. */
export const UPLOADS: Operations = {
  '/ingest/groups/{groupId}/fixes': operationsOf(GROUP, { security: keySecurity('fixes') }),
  ...Object.fromEntries(Object.entries({ fixes: SCRIPT, ...PHONE_PROTOCOLS }).flatMap(devicePaths)),
};
