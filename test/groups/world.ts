import { createApiToken, createUser } from '@sojourn/accounts';
import { MINUTE } from '@sojourn/core/time';
import { openPlatform } from '@sojourn/operations';
import { newId } from '@sojourn/runtime/tokens';
import { packFix } from '@sojourn/tracking';
import { afterAll, beforeAll, beforeEach } from 'vitest';
import { buildApp } from '../../services/api/src/app.ts';
import { startProcessor } from '../../services/processor/test/support.ts';
import { createEmbedded } from '../support/backends.ts';
import { east } from '../support/phone.ts';

/** A Wednesday. */
export const START = Date.parse('2026-03-04T08:00:00Z');

/** The API and a processor in this process, on a clock that each test starts at START. No injector runs. */
export function useGroupWorld(create = createEmbedded, env = {}) {
  let [storage, processor] = [];
  const world = { now: START, platform: undefined, app: undefined, person, join, family, handle, phoneOf };
  beforeAll(async () => {
    storage = await create();
    const settings = { SOJOURN_ALLOW_PRIVATE_HOSTS: '127.0.0.1', SOJOURN_LOG_LEVEL: 'error', ...env };
    const clock = { now: () => world.now };
    world.platform = Object.assign(await openPlatform({ ...storage.env, ...settings }), { clock });
    [world.app, processor] = [await buildApp(world.platform), startProcessor(world.platform)];
  });
  beforeEach(() => {
    world.now = START;
  });
  afterAll(async () => {
    processor.stop();
    await world.app.close();
    await world.platform.close();
    await storage.dispose();
  });

  function handle(inputs) {
    return processor.handle(inputs);
  }

  function phoneOf(id) {
    const feed = (inputs) => processor.handle(inputs.map((input) => [id, input]));
    const fix = (time, metres, speed = 0) =>
      packFix({ ...east(metres), speed, accuracy: 10, device: 'phone', time, received: Math.max(time, world.now) });

    /** A fix a minute from now on, which moves the clock. */
    async function report(metres, minutes, speed = 0) {
      const times = Array.from({ length: minutes }, (_, i) => world.now + i * MINUTE);
      const fixes = times.map((time, i) => fix(time, metres + speed * 60 * i, speed));
      world.now += (minutes - 1) * MINUTE;
      await feed(fixes);
      world.now += MINUTE;
    }
    return { feed, fix, report };
  }

  async function person(name, role = 'user') {
    const { id, email } = await createUser(world.platform, { email: `${newId()}@example.org`, name, role });
    const { token } = await createApiToken(world.platform, id, 'Test');
    const headers = { authorization: `Bearer ${token}` };
    const request = (method, path, payload) => world.app.inject({ method, url: `/api/v1/${path}`, headers, payload });
    async function call(method, path, payload) {
      const { statusCode, body } = await request(method, path, payload);
      if (statusCode >= 300) throw new Error(`${statusCode} ${body}`);
      return body.startsWith('{') ? JSON.parse(body) : body;
    }
    const { feed, fix, report } = phoneOf(id);
    return {
      id,
      email,
      name,
      token,
      request,
      call,
      feed,
      fix,
      report,
      list: async (path) => (await call('GET', path)).items,
      status: async (...parts) => (await request(...parts)).statusCode,
      driveOff: () => report(1000, 8, 10),
    };
  }

  async function join(owner, group, joiner) {
    const { code } = await owner.call('POST', `${group}/invitations`, {});
    await joiner.call('POST', 'groups/join', { code });
    return joiner;
  }

  /** Parent owns a group with School at 0 m east, which Child shares. `group` is the path of its routes. */
  async function family({ sharing = true, place = {} } = {}) {
    const [parent, child] = await Promise.all([person('Parent'), person('Child')]);
    const { id: groupId } = await parent.call('POST', 'groups', { name: 'Family' });
    const group = `groups/${groupId}`;
    const fields = { name: 'School', ...east(0), timeZone: 'UTC', ...place };
    const school = await parent.call('POST', `${group}/places`, fields);
    await join(parent, group, child);
    if (sharing) await child.call('PUT', `${group}/sharing`, { places: [school.id] });
    return { parent, child, groupId, group, school };
  }

  return world;
}
