import { once } from 'node:events';
import { createServer, type RequestListener, type Server, type ServerResponse } from 'node:http';
import { InputError, messageOf } from '@sojourn/runtime/errors';

// Above the minute that proxies usually keep a connection, so that they never reuse one that is being closed.
const KEEP_ALIVE_MS = 75_000;
// A history export of several gigabytes takes this long over a slow line.
const LONGEST_REQUEST_MS = 2 * 60 * 60 * 1000;
const IDLE_CHECK_MS = 50;
const LONGEST_DRAIN_MS = 5000;

export interface Address {
  host: string;
  port: number;
  /** What the names of its two settings have before HOST and PORT. */
  prefix?: string;
}

function explain(error: NodeJS.ErrnoException, { host, port, prefix = '' }: Address): string {
  if (error.code === 'EADDRINUSE')
    return `Port ${port} is in use. Stop what holds it, or set ${prefix}PORT to another.`;
  if (error.code === 'EACCES') return `This user may not listen on port ${port}. Set ${prefix}PORT to 1024 or above.`;
  return `Cannot listen on ${prefix}HOST ${host}: ${messageOf(error)}.`;
}

export async function listen(address: Address, listener: RequestListener): Promise<Server> {
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: LONGEST_REQUEST_MS }, listener);
  await once(server.listen(address.port, address.host), 'listening').catch((error) => {
    throw new InputError(explain(error, address));
  });
  return server;
}

export function answer(response: ServerResponse, status: number, message: string): void {
  const retry = status === 503 && { 'retry-after': '5' };
  response.writeHead(status, { 'content-type': 'application/json', ...retry }).end(JSON.stringify({ message }));
}

/** Takes no new connection, and lets the requests in hand finish. */
export async function drain(server: Server): Promise<void> {
  const closingIdle = setInterval(() => server.closeIdleConnections(), IDLE_CHECK_MS);
  const cuttingOff = setTimeout(() => server.closeAllConnections(), LONGEST_DRAIN_MS);
  await new Promise((done) => server.close(done));
  clearInterval(closingIdle);
  clearTimeout(cuttingOff);
}
