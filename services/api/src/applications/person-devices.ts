import { putPerson } from '@sojourn/applications';
import { createDevice, deleteDevice } from '@sojourn/devices';
import { requirePerson } from '@sojourn/groups';
import { listDevices, showPaired } from '../devices/devices.ts';
import { deviceSchema, newDevice, pairedDeviceSchema } from '../devices/schemas.ts';
import { FOR_FULL_KEYS, FOR_READING_KEYS } from '../groups/access.ts';
import type { Routes } from '../http/api.ts';
import { id, label, listOf, noContent } from '../http/schemas.ts';
import { personParams } from './people.ts';

export const personDeviceRoutes: Routes = (api, platform) => {
  const { store } = platform;

  api.get('/groups/:groupId/people/:person/devices', {
    config: FOR_READING_KEYS,
    schema: { summary: 'List a person’s devices', params: personParams, response: { 200: listOf(deviceSchema) } },
    handler: async ({ group, params }) => listDevices(store, (await requirePerson(store, group.id, params.person)).id),
  });

  api.post('/groups/:groupId/people/:person/devices', {
    config: FOR_FULL_KEYS,
    schema: {
      summary: 'Make a credential with which one person’s phone posts its fixes; a new person is added',
      params: personParams,
      body: newDevice.omit({ sendRegions: true }).extend({ name: label.default('Phone') }),
      response: { 201: pairedDeviceSchema },
    },
    async handler({ group, params, body }) {
      const person = await putPerson(platform, group.id, params.person, {});
      // The group's places are not for its people's phones to see.
      return showPaired(platform, person.id, await createDevice(platform, person, { ...body, sendRegions: false }));
    },
  });

  api.delete('/groups/:groupId/people/:person/devices/:id', {
    config: FOR_FULL_KEYS,
    schema: {
      summary: 'Delete a person’s device, revoking its credential at once',
      params: personParams.extend({ id }),
      response: noContent,
    },
    handler: async ({ group, params }) =>
      deleteDevice(platform, (await requirePerson(store, group.id, params.person)).id, params.id),
  });
};
