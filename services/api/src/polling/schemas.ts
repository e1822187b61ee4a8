import { MQTT_KIND, SOURCE_KINDS, TRACKER_KINDS } from '@sojourn/sources/poll/trackers';
import { z } from 'zod';
import { refusalSchema } from '../devices/schemas.ts';
import { id, label, timeOut } from '../http/schemas.ts';

function isBare(address: string): boolean {
  const { username, password, search } = new URL(address);
  return !username && !password && !search;
}

/** People paste the address of the API, or of a page with a fragment. */
function baseOf(address: string): string {
  const { origin, pathname } = new URL(address);
  return origin + pathname.replace(/(\/api(\/0)?)?\/?$/, '');
}

const url = z
  .url({ protocol: /^https?$/, error: 'must be an address that starts with http:// or https://', abort: true })
  .max(2000)
  .refine(isBare, 'must hold no query, username or password')
  .overwrite(baseOf);

/** Only a WebSocket has a path. */
function brokerAddressOf(address: string): string {
  const { protocol, host, pathname } = new URL(address);
  return `${protocol}//${host.toLowerCase()}${protocol.startsWith('ws') ? pathname.replace(/^\/$/, '') : ''}`;
}

const brokerConnection = z
  .strictObject({
    kind: z.literal(MQTT_KIND),
    url: z
      .url({
        protocol: /^(mqtt|ws)s?$/,
        hostname: /./,
        error: 'must be an address that starts with mqtt://, mqtts://, ws:// or wss://',
        abort: true,
      })
      .max(2000)
      .refine(isBare, 'must hold no query, username or password')
      .overwrite(brokerAddressOf),
    username: z.string().min(1).max(200).optional(),
    password: z.string().max(1000).optional(),
    encryptionKey: z.string().min(1).max(200).optional().describe("The key of the app's payload encryption."),
  })
  .refine(({ username, password }) => username || password === undefined, {
    path: ['username'],
    error: 'is required with a password',
  });

const trackerConnection = z
  .strictObject({
    kind: z.enum(TRACKER_KINDS),
    url,
    token: z
      .string()
      .trim()
      .regex(/^[!-~]{1,4000}$/, 'must be the token as the server showed it, with no spaces')
      .optional()
      .describe('Home Assistant: a long-lived access token. Traccar: an account token, or give a username.'),
    username: z.string().min(1).max(200).optional().describe('Traccar, or a Recorder behind Basic authentication.'),
    password: z.string().max(1000).optional(),
  })
  .refine(({ kind, token, username }) => token || kind === 'owntracks-recorder' || (kind === 'traccar' && username), {
    path: ['token'],
    error: 'is required',
  });

export const connectionSchema = z
  .discriminatedUnion('kind', [trackerConnection, brokerConnection])
  .meta({ id: 'SourceConnection' });

const settings = {
  name: label,
  connection: connectionSchema,
  device: label.describe('The `id` of one of the devices that testing the connection lists, or any topic of a broker.'),
  interval: z.number().int().min(10).max(3600).describe('Seconds between polls. A broker is not polled.'),
  enabled: z.boolean(),
};

export const newSource = z.strictObject({
  ...settings,
  interval: settings.interval.default(60),
  enabled: settings.enabled.default(true),
});

export const sourceChange = z.strictObject(settings).partial();

export const tokenExpiresAt = timeOut.nullable().describe("Known for Traccar's tokens, which say so themselves.");

export const sourceSchema = z
  .object({
    id,
    name: z.string(),
    kind: z.enum(SOURCE_KINDS),
    url: z.string(),
    device: z.string(),
    interval: z.number(),
    status: z
      .enum(['active', 'failing', 'paused', 'stopped'])
      .describe(
        'A failing source is still polled, and recovers by itself. A stopped one needs a new `connection`, or `enabled: true`.',
      ),
    problem: z.string().nullable().describe('Why it gives no fixes, in words fit to show.'),
    listening: z.boolean().optional().describe('For a broker: whether the subscription is up.'),
    offersPlaces: z.boolean(),
    createdAt: timeOut,
    lastPolledAt: timeOut.nullable(),
    nextPollAt: timeOut.nullable(),
    lastFixAt: timeOut.nullable(),
    tokenExpiresAt,
    refusals: z.array(refusalSchema),
  })
  .meta({ id: 'PolledSource' });
