import { setTimeout as sleep } from 'node:timers/promises';
import { connectAsync } from 'mqtt';
import { expect, it } from 'vitest';
import { describeWith } from '../support/programs.ts';
import { until } from '../support/wait.ts';
import { useWorld } from './world.ts';

/** How long Home Assistant gathers subscriptions before it sends them. */
const SUBSCRIBE_COOLDOWN_MS = 100;

/** As Home Assistant does, it subscribes to an event entity's topic only once it has discovered the entity. */
async function startHomeAssistant(url, prefix, onTestFinished) {
  const client = await connectAsync(url);
  onTestFinished(() => client.endAsync(true));
  const home = { subscribed: new Set(), events: [] };
  client.on('message', async (topic, payload, { retain }) => {
    if (payload.length === 0) return;
    const body = JSON.parse(payload);
    if (!topic.endsWith('/config')) return void (retain || home.events.push(body.event_type));
    if (home.subscribed.has(body.state_topic)) return;
    await sleep(SUBSCRIBE_COOLDOWN_MS);
    client.subscribe(body.state_topic, () => home.subscribed.add(body.state_topic));
  });
  await client.subscribeAsync(`${prefix}/event/+/config`);
  return home;
}

describeWith(['mosquitto'], 'MQTT discovery', () => {
  const world = useWorld({ kinds: ['mqtt'], people: 4, injectors: 1 });

  async function someone({ onTestFinished }) {
    const [person, broker] = [await world.person(), await world.standIns.mqtt.open()];
    const discoveryPrefix = `home-${broker.id}`;
    const home = await startHomeAssistant(world.standIns.mqtt.url, discoveryPrefix, onTestFinished);
    async function add() {
      const settings = { ...world.standIns.mqtt.settings(broker), discoveryPrefix };
      broker.destinationId = (await person.post('destinations', { kind: 'mqtt', ...settings })).id;
      return `destinations/${broker.destinationId}`;
    }
    const checkIn = () => person.post('checkins', { placeId: person.place.id });
    const heard = () => until('an event', () => home.events.length > 0 && home.events);
    return { person, broker, home, add, checkIn, heard };
  }

  it.concurrent('goes out when the destination is added, and when its topic changes', async (test) => {
    const { person, home, add } = await someone(test);
    const path = await add();
    await until('discovery', () => home.subscribed.size === 1);
    await person.patch(path, { settings: { topic: 'elsewhere' } });
    await until('discovery of the new topic', () => home.subscribed.size === 2);
    expect(home.events).toEqual([]);
  });

  it.concurrent('is ahead of an event that comes right behind the adding', async (test) => {
    const { add, checkIn, heard } = await someone(test);
    await add();
    await checkIn();
    expect(await heard()).toEqual(['arrival']);
  });

  it.concurrent('is ahead of an event that comes right behind a change of topic', async (test) => {
    const { person, home, add, checkIn, heard } = await someone(test);
    const path = await add();
    await person.post(`${path}/test`);
    await heard();
    home.events.length = 0;
    await person.patch(path, { settings: { topic: 'elsewhere' } });
    await checkIn();
    expect(await heard()).toEqual(['arrival']);
  });

  it.concurrent('is ahead of an event that waited for reconnecting', async (test) => {
    const { person, broker, add, checkIn, heard } = await someone(test);
    broker.revoked = true;
    const path = await add();
    expect((await person.settled(await checkIn(), broker)).state).toBe('reconnect');
    broker.revoked = false;
    await person.post(`${path}/connect`);
    expect(await heard()).toEqual(['arrival']);
  });
});
