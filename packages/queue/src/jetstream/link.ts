import { setTimeout as sleep } from 'node:timers/promises';
import { type JetStreamManager, jetstreamManager } from '@nats-io/jetstream';
import { AuthorizationError, type ConnectionOptions, connect, type NatsConnection } from '@nats-io/transport-node';
import { InputError, messageOf, UnavailableError } from '@sojourn/runtime/errors';

export const REQUEST_TIMEOUT_MS = 5000;

const CONNECTING: ConnectionOptions = {
  name: 'sojourn',
  timeout: REQUEST_TIMEOUT_MS,
  maxReconnectAttempts: -1,
  reconnectTimeWait: 500,
  // A server that is restarted with its users half configured must not end the connection for good.
  ignoreAuthErrorAbort: true,
  // A connection that goes silent is given up in 15 s, not the default 6 minutes.
  pingInterval: 5000,
  noAsyncTraces: true,
};

/** The client ignores credentials and schemes in its addresses, so they are lifted out. */
function optionsFrom(urls: string): ConnectionOptions {
  try {
    const parsed = urls.split(',').map((url) => new URL(url.includes('://') ? url : `nats://${url}`));
    const login = parsed.find(({ username }) => username);
    const [user, pass] = [login?.username, login?.password].map((part) => part && decodeURIComponent(part));
    return {
      servers: parsed.map(({ host }) => host),
      ...(pass ? { user, pass } : user && { token: user }),
      ...(parsed.some(({ protocol }) => protocol === 'tls:') && { tls: {} }),
    };
  } catch {
    throw new InputError(
      'SOJOURN_NATS_URL must look like nats://USER:PASSWORD@HOST:4222, with symbols percent-encoded.',
    );
  }
}

/** A NATS connection that reconnects by itself, and whose calls fail at once while it is down. */
export class Link {
  readonly connection: NatsConnection;
  readonly manager: JetStreamManager;
  readonly #onLoss = new Set<() => void>();
  #up = true;

  private constructor(connection: NatsConnection, manager: JetStreamManager) {
    this.connection = connection;
    this.manager = manager;
    void this.#follow();
  }

  static async open(urls: string): Promise<Link> {
    const options = optionsFrom(urls);
    const connection = await connect({ ...CONNECTING, ...options }).catch((cause) => {
      if (cause instanceof AuthorizationError)
        throw new InputError('NATS refused the credentials in SOJOURN_NATS_URL.');
      throw new UnavailableError(
        `NATS cannot be reached at ${options.servers} (SOJOURN_NATS_URL): ${messageOf(cause)}.`,
      );
    });
    return new Link(connection, await jetstreamManager(connection, { checkAPI: false, timeout: REQUEST_TIMEOUT_MS }));
  }

  /** Runs `work`. Any failure, a connection lost meanwhile, and `limitMs` passing are each an `UnavailableError`. */
  call<Result>(work: () => Promise<Result>, limitMs = REQUEST_TIMEOUT_MS): Promise<Result> {
    let cleanUp = (): void => {};
    return new Promise<Result>((resolve, reject) => {
      const fail = (why: string, cause?: unknown): void =>
        reject(new UnavailableError(`NATS is unavailable: ${why}.`, { cause }));
      const lost = (): void => fail('the connection is down');
      if (!this.#up) return lost();
      const [timer, stopListening] = [setTimeout(fail, limitMs, 'it gave no answer'), this.onLoss(lost)];
      cleanUp = () => {
        clearTimeout(timer);
        stopListening();
      };
      (async () => work())().then(resolve, (cause) => fail(messageOf(cause), cause));
    }).finally(() => cleanUp());
  }

  /** Calls `listener` each time that the connection is lost. Returns the function that stops listening. */
  onLoss(listener: () => void): () => void {
    this.#onLoss.add(listener);
    return () => void this.#onLoss.delete(listener);
  }

  /** Resolves once the server has read everything sent so far. */
  flush(): Promise<void> {
    return this.call(() => this.connection.flush());
  }

  async close(): Promise<void> {
    this.#lose();
    // Closing waits for unsent bytes, which a frozen server never takes.
    await Promise.race([this.connection.close(), sleep(REQUEST_TIMEOUT_MS, undefined, { ref: false })]);
  }

  async #follow(): Promise<void> {
    for await (const { type } of this.connection.status()) {
      if (type === 'disconnect') this.#lose();
      if (type === 'reconnect') this.#up = true;
    }
  }

  #lose(): void {
    this.#up = false;
    for (const lost of this.#onLoss) lost();
  }
}
