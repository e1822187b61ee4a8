import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/**
 * Records every request. Set `statusFor` and `headers` to make it falter.
 * `accepted(type)` gives one event for each `webhook-id`.
 */
export async function startWebhookReceiver() {
  const receiver = { requests: [], statusFor: (_request) => 204 };
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming).catch(() => null);
    if (body === null) return;
    const { url: path, headers } = incoming;
    const request = { path, headers, body, id: headers['webhook-id'], event: JSON.parse(body) };
    receiver.requests.push(request);
    request.status = await receiver.statusFor(request);
    response.writeHead(request.status, receiver.headers).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return Object.assign(receiver, {
    url: `http://127.0.0.1:${server.address().port}`,
    accepted(type = 'checkin.created') {
      const taken = receiver.requests.filter(({ status, event }) => status < 300 && event.type === type);
      return [...new Map(taken.map(({ id, event }) => [id, event.data])).values()];
    },
    close() {
      server.closeAllConnections();
      return new Promise((done) => server.close(done));
    },
  });
}
