import {
  configureDevice,
  createDevice,
  type Device,
  deleteDevice,
  devices,
  encryptionKeysOf,
  judgeAddress,
  type PairedDevice,
  requireDevice,
  rotatePassword,
  tokenOf,
} from '@sojourn/devices';
import type { Platform } from '@sojourn/platform';
import { APP_IDS, APPS } from '@sojourn/sources/push/apps';
import { SETUPS } from '@sojourn/sources/push/setup';
import type { Store } from '@sojourn/store';
import { getTrack } from '@sojourn/tracking';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { idParams, listOf, noContent } from '../http/schemas.ts';
import { addressSchema, appSchema, deviceChange, deviceSchema, newDevice, pairedDeviceSchema } from './schemas.ts';
import { deviceJson } from './views.ts';

const rotation = z
  .strictObject({
    keepOld: z.boolean().default(true).describe('False revokes the old password at once, as for a lost phone.'),
  })
  .nullish();

async function show(
  { store }: Pick<Platform, 'store'>,
  userId: string,
  device: Device,
): Promise<z.infer<typeof deviceSchema>> {
  return deviceJson(userId, device, await getTrack(store, userId));
}

export async function listDevices(store: Store, userId: string): Promise<{ items: z.infer<typeof deviceSchema>[] }> {
  const [all, track] = await Promise.all([store.all(devices, userId), getTrack(store, userId)]);
  return { items: all.sort((a, b) => a.createdAt - b.createdAt).map((each) => deviceJson(userId, each, track)) };
}

export async function showPaired(
  platform: Platform,
  userId: string,
  { device, password }: PairedDevice,
): Promise<z.infer<typeof pairedDeviceSchema>> {
  const token = tokenOf({ userId, deviceId: device.id, password });
  const view = await show(platform, userId, device);
  const { publicUrl } = platform.config;
  const { encryptionKey } = encryptionKeysOf(platform.vault, userId, device);
  const { id: deviceId, username, sendRegions } = view;
  const pairing = { publicUrl, deviceId, username, password, token, encryptionKey, sendRegions };
  const setups = APP_IDS.map((app) => ({ app, ...APPS[app], ...SETUPS[app](pairing) }));
  return { ...view, password, token, address: judgeAddress(publicUrl), setups };
}

export const phoneAppRoutes: Routes = (api, { config }) => {
  const response = { 200: listOf(appSchema).extend({ address: addressSchema }) };
  api.get('/devices/apps', {
    schema: { summary: 'List the apps that can send fixes', response },
    handler: () => ({
      items: APP_IDS.map((app) => ({ app, ...APPS[app] })),
      address: judgeAddress(config.publicUrl),
    }),
  });
};

export const deviceCrudRoutes: Routes = (api, platform) => {
  const { store } = platform;
  const one = { params: idParams, response: { 200: deviceSchema } };

  api.get('/devices', {
    schema: { summary: 'List devices', response: { 200: listOf(deviceSchema) } },
    handler: ({ user }) => listDevices(store, user.id),
  });

  api.post('/devices', {
    schema: { summary: 'Add a device', body: newDevice, response: { 201: pairedDeviceSchema } },
    handler: async ({ user, body }) => showPaired(platform, user.id, await createDevice(platform, user, body)),
  });

  api.get('/devices/:id', {
    schema: { ...one, summary: 'Read a device' },
    handler: async ({ user, params }) => show(platform, user.id, await requireDevice(store, user.id, params.id)),
  });

  api.patch('/devices/:id', {
    schema: { ...one, summary: 'Change a device', body: deviceChange },
    handler: async ({ user, params, body }) =>
      show(platform, user.id, await configureDevice(platform, user.id, params.id, body)),
  });

  api.post('/devices/:id/rotate', {
    schema: {
      ...one,
      summary: 'Give a device a new password',
      body: rotation,
      response: { 200: pairedDeviceSchema },
    },
    handler: async ({ user, params, body }) =>
      showPaired(platform, user.id, await rotatePassword(platform, user.id, params.id, body ?? { keepOld: true })),
  });

  api.delete('/devices/:id', {
    schema: { ...one, summary: 'Delete a device, revoking its password at once', response: noContent },
    handler: ({ user, params }) => deleteDevice(platform, user.id, params.id),
  });
};
