/**
 * A condition variable. Read `count` before checking for work and pass it to `wait`, so that no notification is missed.
 */
export class Notifier {
  readonly #waiting = new Set<() => void>();
  #count = 0;

  get count(): number {
    return this.#count;
  }

  notify(): void {
    this.#count++;
    for (const wake of this.#waiting) wake();
  }

  /** Resolves once `count` is above `seen`, `signal` aborts, or `timeoutMs` passes. */
  async wait(seen: number, signal?: AbortSignal, timeoutMs?: number): Promise<void> {
    if (this.#count > seen || signal?.aborted) return;
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', wake);
        this.#waiting.delete(wake);
        resolve();
      };
      const timer = timeoutMs === undefined ? undefined : setTimeout(wake, timeoutMs);
      signal?.addEventListener('abort', wake);
      this.#waiting.add(wake);
    });
  }
}
