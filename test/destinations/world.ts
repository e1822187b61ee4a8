import { getUser } from '@sojourn/accounts';
import { deliveries, destinations, planDeliveries } from '@sojourn/delivery';
import { visitIdOf, visits } from '@sojourn/journal';
import { openPlatform } from '@sojourn/operations';
import { inTransaction } from '@sojourn/platform';
import { newId } from '@sojourn/runtime/tokens';
import { afterAll, beforeAll } from 'vitest';
import { startInstallation } from '../support/installation.ts';
import { east } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { startBroker } from './stand-ins/broker.ts';
import { startFacebook } from './stand-ins/facebook.ts';
import { startGoogle } from './stand-ins/google.ts';
import { startMastodon } from './stand-ins/mastodon.ts';
import { startNtfyRelay } from './stand-ins/ntfy.ts';
import { startPushService } from './stand-ins/push.ts';
import { startSmtp } from './stand-ins/smtp.ts';
import { startSwarm } from './stand-ins/swarm.ts';
import { startWebhook } from './stand-ins/webhook.ts';

const STAND_INS = {
  webhook: startWebhook,
  ntfy: startNtfyRelay,
  email: startSmtp,
  'google-calendar': startGoogle,
  mqtt: startBroker,
  swarm: startSwarm,
  mastodon: startMastodon,
  'facebook-page': startFacebook,
  'web-push': startPushService,
};

export const linkIn = (text, purpose) => new RegExp(`http\\S+/links/${purpose}/[\\w-]+`).exec(text)[0];
export const press = (url) => fetch(url, { method: 'POST', body: new URLSearchParams() });

/** A check-in as the processor would record it just now. */
export function visitAt(userId, { id, name, lat, lon, timeZone }, more = {}) {
  const now = Date.now();
  return {
    id: visitIdOf(userId, newId()),
    status: 'checked-in',
    origin: 'detected',
    number: 1,
    place: { id, name, lat, lon, timeZone },
    arrivedAt: now - 300_000,
    dwellEndedAt: now,
    decidedAt: now,
    recordedAt: now,
    leftAt: null,
    leftUncertain: false,
    device: null,
    weak: false,
    late: false,
    logOnly: false,
    ...more,
  };
}

/** Commits a visit with the deliveries of `event`, as the processor would. */
export function recordVisit(platform, user, visit, event) {
  return inTransaction(platform, async (transaction) => {
    await transaction.store.put(visits, user.id, visit.id, visit);
    await planDeliveries(transaction, user, visit, event);
    return visit;
  });
}

/** Follows OAuth as a browser would, and gives the address that it ends at. */
export async function agreeTo(user, destinationId, account) {
  const { body, headers } = await user.request('POST', `destinations/${destinationId}/connect`);
  const agreed = await fetch(`${body.url}&account=${account.id}`, { redirect: 'manual' });
  const cookie = headers.get('set-cookie').split(';')[0];
  const back = await fetch(agreed.headers.get('location'), { redirect: 'manual', headers: { cookie } });
  return new URL(back.headers.get('location'));
}

/** Makes a destination of `kind` ready for the person's first place, and gives its account at the stand-in. */
async function connect({ standIns }, person, kind, settings = {}, address = undefined) {
  const account = (await standIns[kind]?.open(address)) ?? {};
  const optedInPlaces = [person.place.id];
  const made = await person.post('destinations', {
    kind,
    optedInPlaces,
    ...standIns[kind]?.settings?.(account),
    ...settings,
  });
  if (made.status === 'connecting') await agreeTo(person, made.id, account);
  if (made.status === 'confirming') {
    await press(linkIn((await until('a confirmation mail', () => account.confirmations[0])).text, 'confirmations'));
  }
  if (kind === 'swarm')
    await person.put(`destinations/${made.id}/venues/${person.place.id}`, { id: 'v1', name: 'Corner Cafe' });
  return Object.assign(account, { secret: made.secret, feedUrl: made.feedUrl, destinationId: made.id });
}

/** Skips the wait before a delivery's next attempt. A lease is left to run out in its own time. */
async function hurry({ store }, userId, { id, destination, nextAttemptAt }) {
  if (!nextAttemptAt || Date.parse(nextAttemptAt) <= Date.now()) return;
  await store.update(destinations, userId, destination.id, (found) =>
    found?.limitedUntil ? { ...found, limitedUntil: 0 } : undefined,
  );
  await store.update(deliveries, userId, id, (found) =>
    found?.dueAt && !found.lease ? { ...found, dueAt: Date.now() } : undefined,
  );
}

async function newPerson(world, placeDraft = {}) {
  const { platform } = world;
  const user = world.spareUsers.pop();
  const addPlace = (draft) => user.post('places', { name: 'Corner Cafe', ...east(0), ...draft });
  const person = { ...user, addPlace, place: await addPlace(placeDraft) };

  const record = async (visit, event) => recordVisit(platform, await getUser(platform.store, user.id), visit, event);
  async function deliveryOf(visit, { destinationId }, event = 'arrival') {
    const { items } = await user.get(`deliveries?destinationId=${destinationId}`);
    return items.find((delivery) => delivery.checkinId === (visit?.id ?? null) && delivery.event === event);
  }
  return Object.assign(person, {
    connect: (...which) => connect(world, person, ...which),
    record,
    arrive: (more, place = person.place) => record(visitAt(user.id, place, more), 'arrival'),
    leave: (visit) => record({ ...visit, leftAt: Date.now() }, 'departure'),
    deliveryOf,
    /** Reads the delivery at `path`, and has it tried again at once. */
    async hurried(path) {
      const delivery = await user.get(path);
      await hurry(platform, user.id, delivery);
      return delivery;
    },
    /** Waits until nothing more will happen to a delivery, hurrying its retries. */
    settled: (...which) =>
      until('a delivery to settle', async () => {
        const delivery = await deliveryOf(...which);
        if (delivery) await hurry(platform, user.id, delivery);
        return delivery && !['waiting', 'undoing'].includes(delivery.state) && delivery;
      }),
  });
}

/** A running Sojourn with its injectors apart, stand-ins for `kinds`, and a platform on the same data. */
export function useWorld({ kinds, people = 30, injectors = 2, env, backend }) {
  const world = { standIns: {}, person: (placeDraft) => newPerson(world, placeDraft) };
  beforeAll(async () => {
    for (const kind of kinds) world.standIns[kind] = await STAND_INS[kind]();
    const allEnv = Object.assign({}, ...Object.values(world.standIns).map((standIn) => standIn.env), env);
    const sojourn = await startInstallation({ backend, env: allEnv, processes: [['api']] });
    world.sojourn = sojourn;
    sojourn.env.SOJOURN_PUBLIC_URL = sojourn.url;
    [world.platform, world.spareUsers, ...world.injectors] = await Promise.all([
      openPlatform({ ...sojourn.env, SOJOURN_LOG_LEVEL: 'error' }),
      sojourn.addUsers(people),
      ...Array.from({ length: injectors }, () => sojourn.serve('injector')),
    ]);
  });
  afterAll(async () => {
    await world.platform?.close();
    await world.sojourn?.dispose();
    await Promise.all(Object.values(world.standIns).map((standIn) => standIn.close()));
  });
  return world;
}
