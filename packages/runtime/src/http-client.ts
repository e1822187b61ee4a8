import http from 'node:http';
import https from 'node:https';
import { isIP, type LookupFunction } from 'node:net';
import axios, { type AxiosInstance } from 'axios';
import { type HostGuard, PrivateAddressError } from './host-guard.ts';

const TIMEOUT_MS = 15_000;
const MAX_REPLY_BYTES = 1024 * 1024;
// Below the 5 s after which many servers close an idle connection, so that a request never races that close.
const IDLE_CONNECTION_MS = 4000;
// Polls go out in bursts. With Node's default of 256, each burst would open new connections.
const MAX_IDLE_SOCKETS_PER_HOST = 1024;

function guardedLookup(guard: HostGuard, port: number): LookupFunction {
  return (host, options, done) => {
    guard.resolve(host, port).then(
      (found) => (options.all ? done(null, found) : done(null, found[0]?.address ?? '', found[0]?.family)),
      (error) => done(error, ''),
    );
  };
}

/** Checks each connection as it opens, which covers redirects and names that resolve differently later. */
function guarded<Agent extends http.Agent>(agent: Agent, guard: HostGuard): Agent {
  const connect = agent.createConnection.bind(agent);
  agent.createConnection = (options, done) => {
    const [host, port] = [options.host ?? '', Number(options.port)];
    // Node skips the look-up for an address.
    if (!isIP(host) || guard.permits(host, host, port)) {
      return connect({ ...options, lookup: guardedLookup(guard, port) }, done);
    }
    done?.(new PrivateAddressError(host, port), undefined as never);
    return undefined;
  };
  return agent;
}

/**
 * The client for every outbound request. It resolves for any status, follows no redirect, ignores proxy variables
 * (a proxy would hide the address from the guard), and bounds the whole exchange in time and size.
 */
export function createHttpClient(guard: HostGuard): AxiosInstance {
  const pooling = { keepAlive: true, maxFreeSockets: MAX_IDLE_SOCKETS_PER_HOST, timeout: IDLE_CONNECTION_MS };
  const client = axios.create({
    httpAgent: guarded(new http.Agent(pooling), guard),
    httpsAgent: guarded(new https.Agent(pooling), guard),
    proxy: false,
    maxRedirects: 0,
    timeout: TIMEOUT_MS,
    maxContentLength: MAX_REPLY_BYTES,
    validateStatus: null,
    headers: { 'user-agent': 'Sojourn' },
  });
  // `timeout` alone restarts with every byte, so a server could trickle a reply for ever.
  client.interceptors.request.use(
    (request) => Object.assign(request, { signal: request.signal ?? AbortSignal.timeout(request.timeout ?? 0) }),
    null,
    { synchronous: true },
  );
  return client;
}
