import { connect } from 'node:net';
import { createUser } from '@sojourn/accounts';
import { addPlaces } from '@sojourn/checkins';
import { offsetPosition } from '@sojourn/core/geo';
import { createDestination } from '@sojourn/delivery';
import { createDevice, usernameOf } from '@sojourn/devices';
import { buildPlace } from '@sojourn/places/build-place';
import { newId } from '@sojourn/runtime/tokens';

/** A user with these places, and a webhook if there is a URL. */
export async function addUser(platform, places, webhookUrl) {
  const user = await createUser(platform, { email: `${newId()}@example.org` });
  await addPlaces(platform, user, places);
  if (webhookUrl) await createDestination(platform, user, { kind: 'webhook', settings: { url: webhookUrl } });
  return user;
}

/** Users with places, the first of them at `home`, a webhook and a phone. */
export function addPhones(platform, { count, placesEach = 10, dwell, webhookUrl, random }) {
  async function addOne() {
    const home = { lat: random() * 100 - 45, lon: random() * 340 - 170 };
    const places = Array.from({ length: placesEach }, (_, n) =>
      buildPlace(newId(), { name: `Place ${n}`, dwell, ...offsetPosition(home, 0, n * 600) }),
    );
    const user = await addUser(platform, places, webhookUrl);
    const settings = { name: 'Phone', app: 'owntracks', sendRegions: true, encryptionKey: null };
    const { device, password } = await createDevice(platform, user, settings);
    return { userId: user.id, home, basic: btoa(`${usernameOf(user.id, device.id)}:${password}`) };
  }
  return Promise.all(Array.from({ length: count }, addOne));
}

export function uploadAt({ basic }, { lat, lon, accuracy, speed }, time) {
  const position = `"lat":${lat.toFixed(7)},"lon":${lon.toFixed(7)},"acc":${accuracy},"vel":${Math.round(speed * 3.6)}`;
  const body = `{"_type":"location","tid":"ph","batt":70,"tst":${Math.floor(time / 1000)},${position}}`;
  const head = `POST /ingest/owntracks HTTP/1.1\r\nhost: localhost\r\nauthorization: Basic ${basic}`;
  return `${head}\r\ncontent-type: application/json\r\ncontent-length: ${body.length}\r\n\r\n${body}`;
}

export function uploadOf(phone, { metresAway, time }) {
  const fix = { ...offsetPosition(phone.home, metresAway, 0), accuracy: 10, speed: metresAway > 20 ? 1.4 : 0 };
  return Buffer.from(uploadAt(phone, fix, time));
}

/** One request at a time. It speaks HTTP by hand, because a client library would use up the cores that are being measured. */
export class Connection {
  #port;
  #socket;
  #answer;

  constructor(url) {
    this.#port = Number(new URL(url).port);
  }

  /** Whether the reply was a 200. */
  send(request) {
    return new Promise((resolve) => {
      this.#answer = resolve;
      this.#socket ??= this.#open();
      this.#socket.write(request, 'latin1');
    });
  }

  close() {
    this.#socket?.end();
  }

  #open() {
    let reply = '';
    return connect({ host: '127.0.0.1', port: this.#port, noDelay: true })
      .on('error', () => {})
      .on('close', () => {
        this.#socket = undefined;
        this.#answer(false);
      })
      .on('data', (chunk) => {
        reply += chunk.toString('latin1');
        const bodyAt = reply.indexOf('\r\n\r\n') + 4;
        if (bodyAt < 4 || reply.length < bodyAt + Number(/content-length: (\d+)/i.exec(reply)?.[1] ?? 0)) return;
        this.#answer(reply.startsWith('HTTP/1.1 200'));
        reply = '';
      });
  }
}

/** Sends uploads in turn over a new connection. */
export async function sendInTurn(url, uploads) {
  const connection = new Connection(url);
  for (const upload of uploads) if (!(await connection.send(upload))) throw new Error('An upload got no 200.');
  connection.close();
}
