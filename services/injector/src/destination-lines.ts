import { SECOND } from '@sojourn/core/time';
import pLimit from 'p-limit';

const LEAST_AT_ONCE = 16;
/** For news of an application's people. It carries 500 events a second to a receiver that takes half a second. */
const MOST_AT_ONCE = 256;
const LINE_LENGTH = 1000;
/** A backlog is read twice a second, so this bounds what a destination that takes nothing can cost. */
const STALLED_LINE_LENGTH = 100;
/** Longer than the time between two reads of a backlog. */
const STALL_REMEMBERED_MS = 2 * SECOND;

/** One destination's deliveries in this injector. */
class Line {
  readonly limit = pLimit(LEAST_AT_ONCE);
  /** Deliveries that are waiting or under way. */
  size = 0;
  /** Its last delivery did not go. */
  isStalled = false;
  /** It turned some away, and those are still due in the store. */
  hasBacklog = false;
  forgetting: NodeJS.Timeout | undefined;

  get length(): number {
    return this.isStalled ? STALLED_LINE_LENGTH : LINE_LENGTH;
  }

  adapt(wasTaken: boolean | undefined, mayGrow: boolean): void {
    if (wasTaken === undefined) return;
    const { limit } = this;
    this.isStalled = !wasTaken;
    if (!wasTaken) limit.concurrency = Math.max(LEAST_AT_ONCE, limit.concurrency - 1);
    else if (mayGrow && limit.pendingCount > 0) limit.concurrency = Math.min(MOST_AT_ONCE, limit.concurrency + 1);
  }
}

/** Says whether the destination took it. Undefined where the delivery had changed, so that nothing was learnt. */
type Work = () => Promise<boolean | undefined>;

interface Turn {
  destinationId: string;
  /** It may go beside more than the usual few, for as long as the destination takes them. */
  isBulk: boolean;
  /** It was read from the backlog, which nothing else may overtake. */
  isFromBacklog: boolean;
  /** Its work waits for this, and takes no connection meanwhile. */
  after?: Promise<unknown>;
}

/** Gives each destination a short line, so that a flooded or dead one delays no other, and waiting costs no write. */
export class DestinationLines {
  readonly #lines = new Map<string, Line>();

  /** Runs `work` in its turn, or gives undefined at once where there is no room. */
  join(turn: Turn, work: Work): Promise<void> | undefined {
    const line = this.#lines.get(turn.destinationId) ?? new Line();
    this.#lines.set(turn.destinationId, line);
    line.hasBacklog ||= line.size >= line.length;
    if (line.size >= line.length || (line.hasBacklog && !turn.isFromBacklog)) return undefined;
    line.size++;
    clearTimeout(line.forgetting);
    return this.#run(line, turn, work);
  }

  /** The destinations with a backlog or a long line. `wanted` is how many due rows to read, those in line included. */
  crowded(): { destinationId: string; wanted: number }[] {
    return [...this.#lines].flatMap(([destinationId, { hasBacklog, size, length, limit }]) => {
      if (!hasBacklog && limit.pendingCount <= LEAST_AT_ONCE) return [];
      return { destinationId, wanted: hasBacklog && size <= length / 2 ? length : 0 };
    });
  }

  endBacklog(destinationId: string): void {
    const line = this.#lines.get(destinationId);
    if (!line) return;
    line.hasBacklog = false;
    this.#forgetIfIdle(destinationId, line);
  }

  async #run(line: Line, { destinationId, isBulk, after }: Turn, work: Work): Promise<void> {
    try {
      await after;
      await line.limit(async () => line.adapt(await work(), isBulk));
    } finally {
      line.size--;
      this.#forgetIfIdle(destinationId, line);
    }
  }

  #forgetIfIdle(destinationId: string, line: Line): void {
    if (line.size > 0 || line.hasBacklog) return;
    const forget = (): boolean => this.#lines.delete(destinationId);
    clearTimeout(line.forgetting);
    if (line.isStalled) line.forgetting = setTimeout(forget, STALL_REMEMBERED_MS).unref();
    else forget();
  }
}
