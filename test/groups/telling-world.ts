import { deliveries, publishGroupEvents, reportGroupEvent } from '@sojourn/delivery';
import { inTransaction } from '@sojourn/platform';
import { newId } from '@sojourn/runtime/tokens';
import { afterAll, beforeAll } from 'vitest';
import { DeliveryDispatcher } from '../../services/injector/src/dispatcher.ts';
import { startWebhookReceiver } from '../support/webhook-receiver.ts';
import { useGroupWorld } from './world.ts';

/** The group world, in which a test reports events and runs the publisher and the injector step by step. */
export function useTellingWorld(create = undefined, env = {}) {
  const world = useGroupWorld(create, env);
  let receiver: Awaited<ReturnType<typeof startWebhookReceiver>>;
  beforeAll(async () => {
    receiver = await startWebhookReceiver();
  });
  afterAll(() => receiver.close());

  async function addHook(person, path, more = {}) {
    const url = `/${newId()}`;
    const made = await person.call('POST', path, { kind: 'webhook', url: receiver.url + url, ...more });
    const events = () => receiver.requests.filter(({ path }) => path === url).map(({ event }) => event);
    return { id: made.id, events, types: () => events().map(({ type }) => type) };
  }

  /** A family whose group has a webhook. */
  async function household(options = undefined) {
    const made = await world.family(options);
    const { parent, child, group, groupId, school } = made;
    const { platform } = world;
    const report = (news, userId = child.id) =>
      inTransaction(platform, (transaction) => reportGroupEvent(transaction, groupId, userId, news));
    const checkInAt = (more = {}) => ({
      ...{ id: newId(), userId: child.id, place: school, arrivedAt: ++world.now },
      ...{ leftAt: null, leftUncertain: false, weak: false, late: false, ...more },
    });
    async function publish() {
      while (await publishGroupEvents(platform, groupId));
    }
    /** Takes each due delivery one step. */
    async function send() {
      const dispatcher = new DeliveryDispatcher(platform);
      for (const owner of [groupId, parent.id]) {
        for (const row of await platform.store.list(deliveries, owner)) dispatcher.offer(row);
      }
      while (dispatcher.inFlight > 0) await new Promise((done) => setTimeout(done, 2));
    }
    return {
      ...made,
      hook: await addHook(parent, `${group}/destinations`),
      report,
      checkInAt,
      publish,
      send,
      tell: () => publish().then(send),
      async arrive(more = {}) {
        const checkIn = checkInAt(more);
        await report({ type: 'arrival', checkIn }, checkIn.userId);
        return checkIn;
      },
      leave: (checkIn) => report({ type: 'departure', checkIn: { ...checkIn, leftAt: ++world.now } }),
      miss: (isPhoneSilent = false) =>
        report({ type: 'missed', expectationId: newId(), place: school, by: ++world.now, isPhoneSilent }),
      /** Has the parent follow the child, on a webhook of their own. */
      async follow(choice = { arrivals: true, departures: true }) {
        const channel = await addHook(parent, 'destinations', { sendsCheckins: false });
        const follows = [{ userId: child.id, placeId: school.id, ...choice }];
        await parent.call('PUT', `${group}/following`, { follows, channels: [channel.id] });
        return channel;
      },
      async addOwner(role = 'user') {
        world.now++;
        const owner = await world.join(parent, group, await world.person('Second', role));
        await parent.call('PATCH', `${group}/members/${owner.id}`, { role: 'owner' });
        return owner;
      },
    };
  }
  return { world, household, addHook, receiver: () => receiver };
}
