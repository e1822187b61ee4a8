// Sets up a group with one shop, sends a customer's fixes, and verifies the webhook that tells of their arrival.
// Usage: SOJOURN_TOKEN=API_TOKEN node first-webhook.mjs SERVER_URL RECEIVER_URL
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { createClient, unwrap, verifyWebhook } from 'sojourn/client';

const [url = 'http://127.0.0.1:3000', receiverUrl = 'http://127.0.0.1:4000'] = process.argv.slice(2);

// Once, as the owner: a group, its webhook and a key. A real application would store the secret and the key.
const owner = createClient({ url, token: process.env.SOJOURN_TOKEN ?? '' });
const group = await unwrap(owner.POST('/api/v1/groups', { body: { name: 'Example shops' } }));
const params = { path: { groupId: group.id } };
const { secret = '' } = await unwrap(
  owner.POST('/api/v1/groups/{groupId}/destinations', { params, body: { kind: 'webhook', url: receiverUrl } }),
);
const { key } = await unwrap(owner.POST('/api/v1/groups/{groupId}/keys', { params, body: { name: 'Example' } }));

// The receiver trusts nothing that it has not verified.
const receiver = createServer(async (request, response) => {
  try {
    const { type, data } = verifyWebhook(secret, await buffer(request), request.headers);
    response.writeHead(204, { connection: 'close' }).end();
    if (type !== 'checkin.created') return;
    console.log(`Verified ${type}: ${data.person} arrived at ${data.place.externalId}`);
    receiver.close();
  } catch {
    response.writeHead(400).end();
  }
});
const { hostname, port } = new URL(receiverUrl);
await once(receiver.listen(Number(port), hostname), 'listening');

// From here on, the key is enough. A fix a minute for ten minutes outlasts the shop's dwell of five.
const app = createClient({ url, token: key });
const position = { lat: 48.2082, lon: 16.3738 };
const items = [{ externalId: 'shop-1', name: 'Corner shop', ...position, radius: 75, dwell: 300 }];
await unwrap(app.PUT('/api/v1/groups/{groupId}/places', { params, body: { items } }));
const fixes = Array.from({ length: 10 }, (_, minute) => ({
  person: 'customer-1',
  time: Date.now() - (9 - minute) * 60_000,
  ...position,
  accuracy: 10,
}));
await unwrap(app.POST('/ingest/groups/{groupId}/fixes', { params, body: { fixes } }));

await once(receiver, 'close');
await unwrap(owner.DELETE('/api/v1/groups/{groupId}', { params }));
