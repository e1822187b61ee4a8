import type { Remainder } from '@sojourn/queue/worker';
import type { QueuedInput } from '@sojourn/tracking/inputs';

interface Backlog {
  waiting: QueuedInput[];
  done: number;
  turn?: Promise<void>;
}

/**
 * The inputs of users whose work is too slow to keep a batch waiting. Each such user's are worked through in order,
 * beside the batches, and their later inputs join the end of the line.
 */
export class Backlogs {
  readonly #byUser = new Map<string, Backlog>();
  readonly #inputsATurn: number;
  readonly #takeTurn: (userId: string, inputs: QueuedInput[]) => Promise<void>;

  constructor(inputsATurn: number, takeTurn: (userId: string, inputs: QueuedInput[]) => Promise<void>) {
    this.#inputsATurn = inputsATurn;
    this.#takeTurn = takeTurn;
  }

  has(userId: string): boolean {
    return this.#byUser.has(userId);
  }

  /** Gives the function that works through the user's backlog as far as these inputs. */
  add(userId: string, inputs: QueuedInput[]): Remainder {
    const backlog = this.#byUser.get(userId) ?? { waiting: [], done: 0 };
    this.#byUser.set(userId, backlog);
    for (const input of inputs) backlog.waiting.push(input);
    const end = backlog.done + backlog.waiting.length;
    return async () => {
      while (backlog.done < end) {
        backlog.turn ??= this.#advance(userId, backlog).finally(() => {
          backlog.turn = undefined;
        });
        await backlog.turn;
      }
    };
  }

  async #advance(userId: string, backlog: Backlog): Promise<void> {
    const inputs = backlog.waiting.slice(0, this.#inputsATurn);
    await this.#takeTurn(userId, inputs);
    backlog.done += backlog.waiting.splice(0, inputs.length).length;
    if (backlog.waiting.length === 0) this.#byUser.delete(userId);
  }
}
