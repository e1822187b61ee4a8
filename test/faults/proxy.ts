import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** A TCP proxy to a port on loopback. While `losesReplies` is set, requests take effect and nobody hears that they did. */
export async function startProxy(targetPort) {
  const sockets = new Set();
  const proxy = { losesReplies: false };
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port: targetPort, host: '127.0.0.1', noDelay: true });
    for (const [socket, other] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(socket);
      socket.on('error', () => {}).on('close', () => sockets.delete(socket) && other.destroy());
    }
    client.pipe(upstream);
    upstream.on('data', (bytes) => proxy.losesReplies || client.write(bytes));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return Object.assign(proxy, {
    port: server.address().port,
    cut() {
      for (const socket of sockets) socket.destroy();
      proxy.losesReplies = false;
    },
    dispose() {
      server.close();
      proxy.cut();
    },
  });
}
