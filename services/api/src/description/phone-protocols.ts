import { z } from 'zod';
import { json, type Operation, parametersOf, schemaOf } from './openapi.ts';

export interface Upload extends Partial<Operation> {
  methods: string[];
  reply: z.ZodType;
}

const ALWAYS_TAKEN = 'A message with no usable fix gets 200 too, or the app would send it for ever.';
const metres = z.number().optional().describe('In metres.');

const encrypted = z.object({ _type: z.literal('encrypted'), data: z.string().describe('In base64.') });

const ownTracksMessage = z.looseObject({
  _type: z.string().describe('`location` and `transition` are fixes, and `encrypted` may hold one in `data`.'),
  lat: z.number().optional(),
  lon: z.number().optional(),
  tst: z.number().optional().describe('Epoch seconds.'),
  acc: metres,
  vel: z.number().optional().describe('In kilometres an hour.'),
  data: z.string().optional(),
});

const overlandBatch = z.looseObject({
  locations: z.array(
    z.looseObject({
      geometry: z.looseObject({ coordinates: z.array(z.number()).describe('Longitude, then latitude.') }),
      properties: z.looseObject({ timestamp: z.string(), horizontal_accuracy: metres, speed: z.number().optional() }),
    }),
  ),
});

const traccarMessage = z.looseObject({
  location: z.looseObject({
    timestamp: z.string(),
    coords: z.looseObject({
      latitude: z.number(),
      longitude: z.number(),
      accuracy: metres,
      speed: z.number().optional().describe('In metres a second.'),
    }),
  }),
});

/** One fix, in the query or as a form. */
function pairsProtocol(app: string, methods: string[], speedUnit: string, message?: z.ZodType): Upload {
  const pairs = z
    .looseObject({
      lat: z.number(),
      lon: z.number(),
      timestamp: z.string().describe('Epoch seconds or milliseconds, or ISO 8601. Without it, the time of arrival.'),
      accuracy: metres,
      speed: z.number().describe(`In ${speedUnit}.`),
    })
    .partial();
  const form = { 'application/x-www-form-urlencoded': { schema: schemaOf(pairs, 'input') } };
  return {
    summary: `Send a fix as ${app} does`,
    description: ALWAYS_TAKEN,
    methods,
    parameters: parametersOf(pairs, 'query'),
    requestBody: { content: { ...form, ...(message && json(schemaOf(message, 'input'))) } },
    reply: z.object({}),
  };
}

/** By the last word of their paths. Only the main fields are listed, as each app's makers define the rest. */
export const PHONE_PROTOCOLS: Record<string, Upload> = {
  owntracks: {
    summary: 'Send a message as OwnTracks does',
    description: ALWAYS_TAKEN,
    methods: ['post'],
    requestBody: { required: true, content: json(schemaOf(ownTracksMessage, 'input')) },
    reply: z.union([
      z.array(z.looseObject({ _type: z.literal('cmd'), action: z.string() })).describe('Commands that set regions.'),
      encrypted,
    ]),
  },
  overland: {
    summary: 'Send a batch as Overland does',
    description: ALWAYS_TAKEN,
    methods: ['post'],
    requestBody: { required: true, content: json(schemaOf(overlandBatch, 'input')) },
    reply: z.object({ result: z.literal('ok') }),
  },
  traccar: pairsProtocol('Traccar Client', ['post', 'get'], 'knots', traccarMessage),
  osmand: pairsProtocol('OsmAnd', ['get', 'post'], 'metres a second'),
  gpslogger: pairsProtocol('GPSLogger', ['get', 'post', 'put'], 'metres a second'),
};
