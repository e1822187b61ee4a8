import { once } from 'node:events';
import { createServer } from 'node:http';
import { HostGuard } from '@sojourn/runtime/host-guard';
import { createHttpClient } from '@sojourn/runtime/http-client';
import { expect, it } from 'vitest';
import { connectionFailure, LocalFailure } from './failure.ts';

it('blames a server for cutting a new connection, and not for one that was kept open', async ({ onTestFinished }) => {
  const server = createServer((request, reply) => (request.url === '/cut' ? request.socket.destroy() : reply.end()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const client = createHttpClient(new HostGuard('127.0.0.1'));
  const post = (path) => client.post(`http://127.0.0.1:${server.address().port}${path}`).catch(connectionFailure);

  const onNew = await post('/cut');
  await post('/');
  const onKept = await post('/cut');
  expect([onNew.outcome, onKept.outcome]).toEqual(['unknown', 'unknown']);
  expect([onNew instanceof LocalFailure, onKept instanceof LocalFailure]).toEqual([false, true]);
});
