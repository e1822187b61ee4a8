import { request } from 'node:http';
import { changeUser } from '@sojourn/accounts';
import { waitForCollectors } from '@sojourn/devices';
import { deleteAccount } from '@sojourn/privacy';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeBackends } from '../support/backends.ts';
import { east } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { basic, ownTracksLocation, postOwnTracks } from './apps.ts';
import { startInspected } from './kept.ts';

describeBackends('devices, with the collector in another process', (backend) => {
  let sojourn;
  let users;
  let collectorUrl;
  beforeAll(async () => {
    sojourn = await startInspected({ backend, processes: [['api', 'processor'], ['collector']] });
    users = await sojourn.addUsers(9);
    collectorUrl = sojourn.servers[1].url;
  });
  afterAll(() => sojourn?.dispose());

  const statusOf = async (login) => (await postOwnTracks(collectorUrl, login, ownTracksLocation(east(0)))).status;

  async function paired() {
    const user = users.pop();
    const device = await user.post('devices', { name: 'Phone' });
    expect(await statusOf(device)).toBe(200);
    return { user, device, path: `devices/${device.id}` };
  }

  test.concurrent('the first fix and wrong passwords show, and the password never again', async () => {
    const { user, device, path } = await paired();
    expect(await statusOf({ ...device, password: 'wrong' })).toBe(401);
    expect(await statusOf({ username: 'nobody', password: device.password })).toBe(401);
    const shown = await until('the news', async () => {
      const found = await user.get(path);
      return found.firstFixAt && found.lastFixAt && found.refusals.length > 0 && found;
    });
    expect(shown.refusals).toMatchObject([{ reason: 'wrong-password', count: 1 }]);
    expect(JSON.stringify(await user.get('devices'))).not.toContain(device.password);
    expect(device.address).toMatchObject({
      reach: 'this-machine',
      warning: expect.stringContaining('SOJOURN_PUBLIC_URL'),
    });
  });

  test.concurrent('a deleted device is refused at once, also in mid-upload', async () => {
    const { user, device, path } = await paired();
    const body = JSON.stringify(ownTracksLocation(east(0)));
    const headers = { authorization: basic(device.username, device.password) };
    const slow = request(`${collectorUrl}/ingest/owntracks`, { method: 'POST', headers });
    const slowStatus = new Promise((done) => slow.on('response', (reply) => done(reply.resume().statusCode)));
    slow.write(body.slice(0, 10));
    await user.delete(path);
    expect(await statusOf(device)).toBe(401);
    slow.end(body.slice(10));
    expect(await slowStatus).toBe(401);
  });

  test.concurrent('after a rotation, the old password works until the new one is used', async () => {
    const { user, device, path } = await paired();
    const unused = await user.post(`${path}/rotate`);
    const rotated = await user.post(`${path}/rotate`, {});
    expect([await statusOf(device), await statusOf(unused), rotated.rotating]).toEqual([200, 401, true]);
    expect([await statusOf(rotated), await statusOf(device)]).toEqual([200, 401]);
    const revoked = await user.post(`${path}/rotate`, { keepOld: false });
    expect([await statusOf(rotated), await statusOf(revoked)]).toEqual([401, 200]);
  });

  test.concurrent('suspending a user stops their devices', async () => {
    const { user, device } = await paired();
    await changeUser(sojourn.platform.store, user.id, (stored) => ({ ...stored, suspended: true }));
    await waitForCollectors(sojourn.platform);
    expect(await statusOf(device)).toBe(403);
  });

  test.concurrent("one user cannot reach another's device", async () => {
    const [{ device, path }, other] = [await paired(), users.pop()];
    const tries = [
      ['GET', path],
      ['PATCH', path, { name: 'Mine' }],
      ['POST', `${path}/rotate`],
      ['DELETE', path],
    ];
    for (const attempt of tries) expect((await other.request(...attempt)).status).toBe(404);
    expect((await other.get('devices')).items).toEqual([]);
    expect(await statusOf({ ...device, username: `${other.id}-${device.id}` })).toBe(401);
  });

  test.concurrent('devices and polled sources share a cap', async () => {
    const { user } = await paired();
    await changeUser(sojourn.platform.store, user.id, (stored) => ({ ...stored, caps: { devices: 2 } }));
    const connection = { kind: 'owntracks-recorder', url: collectorUrl };
    const source = { name: 'Recorder', connection, device: 'user/phone', enabled: false };
    await user.post('sources', source);
    expect((await user.request('POST', 'devices', { name: 'Third' })).status).toBe(409);
    expect((await user.request('POST', 'sources', { ...source, device: 'user/tablet' })).status).toBe(409);
  });

  test.concurrent('requests that race do not pass the cap', async () => {
    const user = users.pop();
    await changeUser(sojourn.platform.store, user.id, (stored) => ({ ...stored, caps: { devices: 2 } }));
    const add = async () => (await user.request('POST', 'devices', { name: 'Phone' })).status;
    expect((await Promise.all(Array.from({ length: 5 }, add))).sort()).toEqual([201, 201, 409, 409, 409]);
  });

  test.concurrent("a deleted account's devices are refused at once", async () => {
    const { user, device } = await paired();
    await deleteAccount(sojourn.platform, user);
    expect(await statusOf(device)).toBe(401);
  });
});
