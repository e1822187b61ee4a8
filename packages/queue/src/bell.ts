/** Wakes whoever waits for work. Note `rings` before looking for work, so that a ring in between is not missed. */
export class Bell {
  readonly #waiting = new Set<() => void>();
  #rings = 0;

  get rings(): number {
    return this.#rings;
  }

  ring(): void {
    this.#rings++;
    for (const wake of this.#waiting) wake();
  }

  /** Resolves once it has rung more than `seen` times, `signal` aborts, or `timeoutMs` passes. */
  async wait(seen: number, signal?: AbortSignal, timeoutMs?: number): Promise<void> {
    if (this.#rings > seen || signal?.aborted) return;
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
