import { createApiToken, createUser } from '@sojourn/accounts';
import { expireQuestions, settleStayTasks } from '@sojourn/checkins';
import { MINUTE } from '@sojourn/core/time';
import { deliveries } from '@sojourn/delivery';
import { openPlatform } from '@sojourn/operations';
import { newId } from '@sojourn/runtime/tokens';
import { packFix } from '@sojourn/tracking';
import { keepVenue } from '@sojourn/venues';
import { afterAll, beforeAll } from 'vitest';
import { buildApp } from '../../services/api/src/app.ts';
import { startProcessor } from '../../services/processor/test/support.ts';
import { createEmbedded } from '../support/backends.ts';
import { east } from '../support/phone.ts';

export const START = Date.parse('2026-03-04T10:00:00Z');
const minutesIn = (time) => (time === null ? null : Math.round((Date.parse(time) - START) / MINUTE));

/** The API, a processor and maintenance's jobs in this process, on a clock that each new person sets back to START. */
export function useWorld(create = createEmbedded) {
  let [storage, platform, app, processor] = [];
  let now = START;
  beforeAll(async () => {
    storage = await create();
    const settings = { SOJOURN_ALLOW_PRIVATE_HOSTS: '127.0.0.1', SOJOURN_LOG_LEVEL: 'error' };
    platform = Object.assign(await openPlatform({ ...storage.env, ...settings }), { clock: { now: () => now } });
    [app, processor] = [await buildApp(platform), startProcessor(platform)];
  });
  afterAll(async () => {
    processor.stop();
    await app.close();
    await platform.close();
    await storage.dispose();
  });

  /** Knows Corner Café at 0 m east and a bakery at 25 m. No injector runs, so nothing calls their webhook. */
  return async function person(elsewhere = 'record') {
    now = START;
    const { id } = await createUser(platform, { email: `${newId()}@example.org` });
    const headers = { authorization: `Bearer ${(await createApiToken(platform, id, 'Test')).token}` };
    const request = (method, path, payload) => app.inject({ method, url: `/api/v1/${path}`, headers, payload });
    async function call(method, path, payload) {
      const { statusCode, body } = await request(method, path, payload);
      if (statusCode >= 300) throw new Error(`${statusCode} ${body}`);
      return body.startsWith('{') ? JSON.parse(body) : body;
    }
    const venue = (name, metres) => keepVenue(platform.store, id, { key: name, name, ...east(metres) });
    const feed = (inputs) => processor.handle(inputs.map((input) => [id, input]));
    const fix = (time, metres, speed) =>
      packFix({ ...east(metres), speed, accuracy: 10, device: 'phone', time, received: Math.max(time, now) });
    const maintain = () => expireQuestions(platform, now).then(() => settleStayTasks(platform, now));
    await call('PATCH', 'journal/settings', { elsewhere });
    await call('POST', 'destinations', { kind: 'webhook', url: 'http://127.0.0.1/unused', sendsVenues: true });
    const list = async (path) => (await call('GET', path)).items;

    /** A fix a minute from now on. */
    async function report(metres, minutes, speed = 0) {
      const fixes = Array.from({ length: minutes }, (_, i) => fix(now + i * MINUTE, metres + speed * 60 * i, speed));
      now += (minutes - 1) * MINUTE;
      await feed(fixes);
      now += MINUTE;
    }
    return {
      id,
      platform,
      cafe: await venue('Corner Café', 0),
      bakery: await venue('Bakery', 25),
      call,
      list,
      feed,
      fix,
      report,
      maintain,
      now: () => now,
      status: async (...parts) => (await request(...parts)).statusCode,
      stay: (metres, minutes) => report(metres, minutes).then(maintain),
      leave: () => report(1000, 8, 10).then(maintain),
      async wait(minutes) {
        now += minutes * MINUTE;
        await feed([{ kind: 'wake', at: now }]);
        await maintain();
      },
      async confirm(choice, more) {
        const [stay] = await list('stays');
        return call('POST', `stays/${stay.id}/checkin`, { venue: choice, ...more });
      },
      /** Each visit as its number, name, and minutes of arrival and departure, earliest first. */
      visits: async () =>
        (await list('visits'))
          .map(({ number, place, arrivedAt, leftAt }) => [number, place.name, minutesIn(arrivedAt), minutesIn(leftAt)])
          .reverse(),
      planned: async () => (await platform.store.all(deliveries, id)).map(({ post }) => post.event).sort(),
    };
  };
}
