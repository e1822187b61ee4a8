import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { connectAsync } from 'mqtt';
import { freePorts } from '../../../infra/test-servers/ports.ts';
import { requireProgram } from '../../../infra/test-servers/programs.ts';
import { Server } from '../../../infra/test-servers/server.ts';
import { newAccount } from './account.ts';

const PUBLISH_AT_LEAST_ONCE = 0x32;
const REASON_CODES = { limit: 0x97, refusal: 0x99 };

/** The account and packet id of a publish that is not retained, which is an event. */
function eventIn(packet) {
  if (packet[0] !== PUBLISH_AT_LEAST_ONCE) return undefined;
  const topicAt = packet.findIndex((byte, i) => i > 0 && byte < 0x80) + 3;
  const idAt = topicAt + packet.readUInt16BE(topicAt - 2);
  return { accountId: packet.toString('utf8', topicAt, idAt).split('/')[0], packetId: packet.subarray(idAt, idAt + 2) };
}

/** Stands before the broker, to bring on the faults that it cannot be told to have. */
function relay(client, port, accounts) {
  const broker = connect({ port, host: '127.0.0.1', noDelay: true });
  broker.pipe(client);
  client.on('error', () => {}).on('close', () => broker.end());
  broker.on('error', () => {}).on('close', () => client.end());
  client.on('data', (packet) => {
    const event = eventIn(packet);
    const account = accounts.get(event?.accountId);
    const fault = account?.fault;
    if (account) Object.assign(account, { fault: undefined, writes: account.writes + 1 });
    if (fault in REASON_CODES) client.write(Buffer.from([0x40, 4, ...event.packetId, REASON_CODES[fault], 0]));
    if (fault === 'hang-after') broker.unpipe(client);
    if (!fault || fault === 'hang-after') broker.write(packet);
  });
}

function launchMosquitto(port, lockedPort) {
  const words = (folder) => {
    const lines = [`user ${userInfo().username}`, 'per_listener_settings true', 'set_tcp_nodelay true'];
    lines.push(`listener ${port} 127.0.0.1`, 'allow_anonymous true');
    lines.push(`listener ${lockedPort} 127.0.0.1`, 'allow_anonymous false');
    writeFileSync(join(folder, 'mosquitto.conf'), `${lines.join('\n')}\n`);
    return [...requireProgram('mosquitto'), '-c', join(folder, 'mosquitto.conf')];
  };
  return Server.launch({ port, url: `mqtt://127.0.0.1:${port}`, words, ready: /running/ });
}

/** A real Mosquitto. An account's `posts` are the events that a subscriber got under its prefix, and `place` the last place. */
export async function startBroker() {
  const [port, lockedPort] = await freePorts(2);
  const mosquitto = await launchMosquitto(port, lockedPort);
  const accounts = new Map();
  const subscriber = await connectAsync(mosquitto.url);
  subscriber.on('message', (topic, payload) => {
    const account = accounts.get(topic.split('/')[0]);
    const body = payload.length > 0 ? JSON.parse(payload) : undefined;
    if (!account) return;
    if (topic.endsWith('/event')) account.posts.push(body);
    else account.place = body;
  });
  await subscriber.subscribeAsync(['+/+/event', '+/+/place'], { qos: 1 });
  const relays = [];
  return {
    url: mosquitto.url,
    async open() {
      const account = newAccount();
      accounts.set(account.id, account);
      const server = createServer((client) => relay(client, account.revoked ? lockedPort : port, accounts));
      relays.push(server);
      await once(server.listen(0, '127.0.0.1'), 'listening');
      return Object.assign(account, { port: server.address().port });
    },
    settings: ({ id, port }) => ({ host: '127.0.0.1', port, topic: id }),
    /** What a new subscriber is given. */
    async retained(topic) {
      const client = await connectAsync(mosquitto.url);
      const [[, payload]] = await Promise.all([once(client, 'message'), client.subscribeAsync(topic)]);
      await client.endAsync();
      return JSON.parse(payload);
    },
    async close() {
      await subscriber.endAsync(true);
      for (const server of relays) server.close();
      await mosquitto.dispose();
    },
  };
}
