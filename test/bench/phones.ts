import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { createUser } from '@sojourn/accounts';
import { addPlaces } from '@sojourn/checkins';
import { offsetPosition } from '@sojourn/core/geo';
import { createDestination } from '@sojourn/delivery';
import { createDevice, usernameOf } from '@sojourn/devices';
import { buildPlace } from '@sojourn/places/build-place';
import { newId } from '@sojourn/runtime/tokens';

/** A user with these places and a webhook. */
export async function addUser(platform, places, webhookUrl) {
  const user = await createUser(platform, { email: `${newId()}@example.org` });
  await addPlaces(platform, user, places);
  await createDestination(platform, user, { kind: 'webhook', settings: { url: webhookUrl } });
  return user;
}

/** Users with ten places, the first of them at `home`, a webhook and a phone. */
export function addPhones(platform, { count, dwell, webhookUrl, random }) {
  async function addOne() {
    const home = { lat: random() * 100 - 45, lon: random() * 340 - 170 };
    const places = Array.from({ length: 10 }, (_, n) =>
      buildPlace(newId(), { name: `Place ${n}`, dwell, ...offsetPosition(home, 0, n * 600) }),
    );
    const user = await addUser(platform, places, webhookUrl);
    const settings = { name: 'Phone', app: 'owntracks', sendRegions: true, encryptionKey: null };
    const { device, password } = await createDevice(platform, user, settings);
    return { userId: user.id, home, basic: btoa(`${usernameOf(user.id, device.id)}:${password}`) };
  }
  return Promise.all(Array.from({ length: count }, addOne));
}

export function uploadOf({ home, basic }, { metresAway, time }) {
  const { lat, lon } = offsetPosition(home, metresAway, 0);
  const position = { lat: Number(lat.toFixed(7)), lon: Number(lon.toFixed(7)), acc: 10, vel: metresAway > 20 ? 5 : 0 };
  const body = JSON.stringify({ _type: 'location', tid: 'ph', batt: 70, tst: Math.floor(time / 1000), ...position });
  const head = ['POST /ingest/owntracks HTTP/1.1', 'host: localhost', `authorization: Basic ${basic}`];
  return Buffer.from(
    [...head, 'content-type: application/json', `content-length: ${body.length}`, '', body].join('\r\n'),
  );
}

/**
 * Sends uploads in turn over one connection, no sooner than `gapMs` apart on average. It speaks HTTP by hand, because a
 * client library would use up the cores that are being measured.
 */
export async function sendInTurn(url, uploads, gapMs = 0) {
  const socket = connect({ host: '127.0.0.1', port: Number(new URL(url).port), noDelay: true }).setEncoding('latin1');
  let [reply, answered] = ['', undefined];
  socket.on('data', (text) => {
    reply += text;
    const bodyAt = reply.indexOf('\r\n\r\n') + 4;
    if (bodyAt < 4 || reply.length < bodyAt + Number(/content-length: (\d+)/i.exec(reply)[1])) return;
    if (!reply.startsWith('HTTP/1.1 200')) throw new Error(`An upload got ${reply.slice(9, 12)}.`);
    reply = '';
    answered();
  });
  await once(socket, 'connect');
  let dueAt = performance.now();
  for (const upload of uploads) {
    dueAt += gapMs;
    if (gapMs > 0 && dueAt > performance.now() + 1) await sleep(dueAt - performance.now());
    await new Promise((resolve) => {
      answered = resolve;
      socket.write(upload);
    });
  }
  socket.end();
}
