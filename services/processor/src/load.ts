import { SECOND } from '@sojourn/core/time/time';

/** Short, so that the start of a rush is over before a check-in has waited for long. */
const MEMORY_MS = 200;

/** How fast inputs have lately been published, and how many the last batch had. */
export class Load {
  inputsASecond = 0;
  lastBatch = 0;
  #newestAt = 0;

  note(inputs: number, publishedAt: number): void {
    const ms = Math.max(1, Math.abs(publishedAt - this.#newestAt));
    this.inputsASecond += ((inputs * SECOND) / ms - this.inputsASecond) * (1 - Math.exp(-ms / MEMORY_MS));
    this.lastBatch = inputs;
    this.#newestAt = publishedAt;
  }
}
