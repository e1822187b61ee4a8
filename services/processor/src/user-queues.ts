import { chunksOf } from '@sojourn/runtime/collections';
import type { QueuedInput } from '@sojourn/tracking';
import pLimit from 'p-limit';

/** Bounds how far one commit can grow a track's tail, and so a row and a log record. */
const MOST_INPUTS_AT_ONCE = 2000;
/** These share round trips. With more, their rows outlive young garbage, and their check-ins all wait for the last one. */
const MOST_USERS_AT_ONCE = 128;

interface UserQueue {
  waiting: QueuedInput[];
  /** Settles once all that are waiting now have been processed. */
  finished: Promise<void>;
  /** Whether processing has begun. Inputs that arrive after that go into a new queue. */
  started: boolean;
}

/**
 * Processes each user's inputs in order, and users side by side, so that a slow one holds up nobody else. Inputs that
 * arrive while their user is waiting join those before them, and share one commit.
 */
export class UserQueues {
  readonly #latest = new Map<string, UserQueue>();
  readonly #limit = pLimit(MOST_USERS_AT_ONCE);
  /** Ends the turn of each user who is in progress. */
  readonly #turns = new Map<string, () => void>();
  readonly #process: (userId: string, inputs: QueuedInput[]) => Promise<void>;

  constructor(process: (userId: string, inputs: QueuedInput[]) => Promise<void>) {
    this.#process = process;
  }

  has(userId: string): boolean {
    return this.#latest.has(userId);
  }

  /** Resolves once the inputs have been processed. After a failure, those that were waiting behind it fail too. */
  add(userId: string, inputs: QueuedInput[]): Promise<void> {
    const earlier = this.#latest.get(userId);
    if (earlier && !earlier.started) {
      for (const input of inputs) earlier.waiting.push(input);
      return earlier.finished;
    }
    const queue: UserQueue = { waiting: inputs, started: false, finished: earlier?.finished ?? Promise.resolve() };
    queue.finished = queue.finished
      .then(() => this.#run(userId, queue))
      .finally(() => this.#latest.get(userId) === queue && this.#latest.delete(userId));
    this.#latest.set(userId, queue);
    return queue.finished;
  }

  /** For a user in progress, who lets others have their turn until the work has ended, and then waits for a new one. */
  async standAside<Result>(userId: string, work: Promise<Result>): Promise<Result> {
    this.#endTurn(userId);
    try {
      return await work;
    } finally {
      await this.#awaitTurn(userId);
    }
  }

  async #run(userId: string, queue: UserQueue): Promise<void> {
    await this.#awaitTurn(userId);
    queue.started = true;
    try {
      for (const inputs of chunksOf(queue.waiting, MOST_INPUTS_AT_ONCE)) await this.#process(userId, inputs);
    } finally {
      this.#endTurn(userId);
    }
  }

  #awaitTurn(userId: string): Promise<unknown> {
    return new Promise((begin) => this.#limit(() => new Promise<void>((end) => begin(this.#turns.set(userId, end)))));
  }

  #endTurn(userId: string): void {
    this.#turns.get(userId)?.();
    this.#turns.delete(userId);
  }
}
