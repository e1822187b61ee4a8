import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { send } from './replies.ts';

test('ends each reply, so that requests behind it on the connection are answered in order and it can close', async () => {
  const server = createServer(({ url }, response) => send(response, { status: 200, body: `["${url} é"]` }));
  onTestFinished(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const socket = connect(server.address().port, '127.0.0.1');
  const request = (start, connection = 'keep-alive') =>
    `${start} HTTP/1.1\r\nHost: sojourn\r\nConnection: ${connection}\r\n\r\n`;
  socket.write(request('GET /first') + request('HEAD /bodiless') + request('GET /last', 'close'));
  const bodies = (await text(socket)).split(/HTTP\/1\.1 200 OK.*?\r\n\r\n/s);
  expect(bodies).toEqual(['', '["/first é"]', '', '["/last é"]']);
});
