import { REACHES } from '@sojourn/devices';
import { APP_IDS } from '@sojourn/sources/push/apps';
import { z } from 'zod';
import { id, label, timeOut } from '../http/schemas.ts';

const app = z.enum(APP_IDS).describe('Which set-up to show. A credential works with every app.');
const sendRegions = z.boolean().describe('OwnTracks: send the nearest places to the phone, so that it wakes there.');
const encryptionKey = z.string().min(1).max(200).nullable().describe('OwnTracks: the key of its payload encryption.');

export const newDevice = z.strictObject({
  name: label,
  app: app.default('owntracks'),
  sendRegions: sendRegions.default(true),
  encryptionKey: encryptionKey.default(null),
});

export const deviceChange = z.strictObject({ name: label, app, sendRegions, encryptionKey }).partial();

export const refusalSchema = z
  .object({
    reason: z.string(),
    text: z.string().describe('What was refused, in words fit to show.'),
    count: z.number(),
    lastAt: timeOut,
  })
  .meta({ id: 'Refusal' });

export const deviceSchema = z
  .object({
    id,
    name: z.string(),
    app,
    username: z.string(),
    createdAt: timeOut,
    sendRegions,
    regionsSent: z.number().describe('How many places the phone was last told to watch.'),
    encrypted: z.boolean(),
    rotating: z.boolean().describe('The old password still works, because the new one has not been used yet.'),
    firstFixAt: timeOut.nullable().describe('When the first fix arrived.'),
    lastFixAt: timeOut.nullable().describe("The time of the newest fix, by the device's clock."),
    lastHeardAt: timeOut.nullable().describe('When anything last arrived. For messages with no fix, to the hour.'),
    wrongClock: z.boolean().describe('Its latest fixes were set aside for their dates.'),
    refusals: z.array(refusalSchema).describe('What was refused or set aside, the latest first.'),
  })
  .meta({ id: 'Device' });

export const addressSchema = z
  .object({
    url: z.string().describe('What every set-up is built from: `SOJOURN_PUBLIC_URL`.'),
    reach: z.enum(REACHES).describe('From where a phone can reach it, as far as the address itself shows.'),
    warning: z.string().nullable().describe('Why a phone may fail to reach it, in words fit to show.'),
  })
  .meta({ id: 'ServerAddress' });

export const appSchema = z
  .object({
    app,
    name: z.string(),
    summary: z.string(),
    platforms: z.array(z.enum(['android', 'ios'])),
    website: z.string().nullable(),
    steps: z.array(z.string()).describe('What to do on the phone, in order.'),
  })
  .meta({ id: 'PhoneApp' });

const setupSchema = appSchema
  .extend({
    link: z.string().nullable().describe('Opened on the phone, it configures the app.'),
    qr: z.string().nullable().describe('The text to show as a QR code.'),
    fields: z.array(z.object({ label: z.string(), value: z.string() })).describe('The settings, to enter by hand.'),
  })
  .meta({ id: 'AppSetup' });

export const pairedDeviceSchema = deviceSchema
  .extend({
    password: z.string().describe('Shown only now.'),
    token: z.string().describe('Username and password in one, for a Bearer header or a URL. Shown only now.'),
    address: addressSchema,
    setups: z.array(setupSchema).describe('One for each app. They hold the password, so are shown only now.'),
  })
  .meta({ id: 'PairedDevice' });
