import { BroadcastChannel } from 'node:worker_threads';
import { Notifier } from '../notifier.ts';
import type { QueueName } from '../port.ts';

/**
 * A `Notifier` of one queue's growth, shared by the threads of a process. Other threads are woken once, and not again
 * until one of them waits, so a busy consumer is not interrupted at every publish.
 */
export class Growth extends Notifier {
  readonly #threads: BroadcastChannel;
  #isAwaited = true;
  #hasUntoldGrowth = false;
  #isClosed = false;

  constructor(path: string, queue: QueueName) {
    super();
    this.#threads = new BroadcastChannel(`${path} ${queue}`).unref();
    this.#threads.onmessage = (event) => {
      if ((event as { data: unknown }).data === 'grown') return this.notify();
      this.#isAwaited = true;
      this.#tell();
    };
  }

  notifyAllThreads(): void {
    this.notify();
    this.#hasUntoldGrowth = true;
    this.#tell();
  }

  override wait(seen: number, signal?: AbortSignal, timeoutMs?: number): Promise<void> {
    if (!this.#isClosed) this.#threads.postMessage('awaited');
    return super.wait(seen, signal, timeoutMs);
  }

  close(): void {
    this.#isClosed = true;
    this.#threads.close();
  }

  #tell(): void {
    if (!this.#isAwaited || !this.#hasUntoldGrowth || this.#isClosed) return;
    this.#isAwaited = this.#hasUntoldGrowth = false;
    this.#threads.postMessage('grown');
  }
}
