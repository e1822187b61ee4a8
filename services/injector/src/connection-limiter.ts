import { acquire } from '@sojourn/runtime/acquire';
import pLimit, { type LimitFunction } from 'p-limit';

/** A burst to a healthy server shares this many connections, instead of opening one for each delivery. */
const STARTING_AT_ONCE = 64;
/** An attempt that is still open after this long is waiting on its server, and no longer counts as starting. */
const STARTING_MS = 50;
const MOST_CONNECTIONS_A_SERVER = 2000;
/** Beyond this many in all, only a server with nothing open gets a connection. */
const MOST_CONNECTIONS = 10_000;
/** The line for a server is this many times what can start at once. The rest wait in the store. */
const LINE_FACTOR = 32;

/** One server's attempts: those that have just started, all that are open, and those that wait to start. */
interface Lane {
  starting: LimitFunction;
  /** Attempts that are open or in line. */
  admitted: number;
}

export interface Route {
  server: string;
  /** Set for a server that takes only a few connections, however long they last. */
  maxConnections: number | undefined;
}

/** Shares out one injector's connections, so that a slow server delays no other. */
export class ConnectionLimiter {
  readonly #lanes = new Map<string, Lane>();
  #admitted = 0;

  /** Runs `work` in its turn, or gives undefined at once where there is no room. */
  run<Result>({ server, maxConnections }: Route, work: () => Promise<Result>): Promise<Result> | undefined {
    const lane = this.#lanes.get(server) ?? { starting: pLimit(maxConnections ?? STARTING_AT_ONCE), admitted: 0 };
    const { pendingCount, concurrency } = lane.starting;
    const isFull =
      (this.#admitted >= MOST_CONNECTIONS && lane.admitted > 0) ||
      lane.admitted - pendingCount >= MOST_CONNECTIONS_A_SERVER ||
      pendingCount >= concurrency * LINE_FACTOR;
    if (isFull) return undefined;
    this.#count(server, lane, 1);
    return acquire(lane.starting).then(async (release) => {
      const slow = maxConnections === undefined ? setTimeout(release, STARTING_MS) : undefined;
      try {
        return await work();
      } finally {
        clearTimeout(slow);
        release();
        this.#count(server, lane, -1);
      }
    });
  }

  #count(server: string, lane: Lane, change: number): void {
    lane.admitted += change;
    if (lane.admitted > 0) this.#lanes.set(server, lane);
    else this.#lanes.delete(server);
    this.#admitted += change;
  }
}
