/** A burst to a healthy server shares this many connections, instead of opening one for each delivery. */
const STARTING_AT_ONCE = 64;
/** After this long an attempt is only waiting, so it lets the next one start. */
const PROMPT_MS = 50;
const MOST_OPEN_TO_A_SERVER = 2000;
/** Beyond this, only a server with nothing open gets a connection. */
const MOST_OPEN = 10_000;
const MOST_FOR_A_DESTINATION = 16;
/** The line for a server is this many times what can start at once. The rest wait in the store. */
const LINE_FACTOR = 32;

interface Lane {
  starting: number;
  open: number;
  line: (() => void)[];
}

export interface Route {
  server: string;
  destinationId: string;
  /** Set for a server that takes only a few connections, however long they last. */
  maxConnections: number | undefined;
}

/** Shares out one injector's connections, so that a slow server or a flooded destination holds up no other. */
export class Lanes {
  readonly #lanes = new Map<string, Lane>();
  readonly #byDestination = new Map<string, number>();
  #admitted = 0;

  /** Runs `work` in its turn, or gives undefined at once where there is no room. */
  run(route: Route, work: () => Promise<void>): Promise<void> | undefined {
    const { server, destinationId, maxConnections } = route;
    const lane = this.#lanes.get(server) ?? { starting: 0, open: 0, line: [] };
    const width = maxConnections ?? STARTING_AT_ONCE;
    const isFull =
      (this.#admitted >= MOST_OPEN && lane.open > 0) ||
      lane.open >= MOST_OPEN_TO_A_SERVER ||
      lane.line.length >= width * LINE_FACTOR ||
      (this.#byDestination.get(destinationId) ?? 0) >= MOST_FOR_A_DESTINATION;
    if (isFull) return undefined;
    this.#lanes.set(server, lane);
    this.#count(destinationId, 1);
    return this.#inTurn(lane, width, maxConnections === undefined, work).finally(() => {
      this.#count(destinationId, -1);
      if (lane.open === 0 && lane.starting === 0 && this.#lanes.get(server) === lane) this.#lanes.delete(server);
    });
  }

  async #inTurn(lane: Lane, width: number, yieldsWhenSlow: boolean, work: () => Promise<void>): Promise<void> {
    if (lane.starting < width) lane.starting++;
    else await new Promise<void>((resolve) => lane.line.push(resolve));
    let hasYielded = false;
    const yieldTurn = (): void => {
      if (hasYielded) return;
      hasYielded = true;
      const next = lane.line.shift();
      if (next) next();
      else lane.starting--;
    };
    const slow = yieldsWhenSlow ? setTimeout(yieldTurn, PROMPT_MS) : undefined;
    lane.open++;
    try {
      await work();
    } finally {
      lane.open--;
      clearTimeout(slow);
      yieldTurn();
    }
  }

  #count(destinationId: string, change: number): void {
    const count = (this.#byDestination.get(destinationId) ?? 0) + change;
    if (count > 0) this.#byDestination.set(destinationId, count);
    else this.#byDestination.delete(destinationId);
    this.#admitted += change;
  }
}
