import type { Log } from '@sojourn/runtime/log';
import { Child } from './child.ts';
import type { PoolPlan } from './loads.ts';
import { type Limits, Sizer } from './sizing.ts';

/** The children that run one service. */
export class Pool {
  readonly children: Child[] = [];
  readonly #plan: PoolPlan;
  readonly #sizer: Sizer;
  readonly #log: Log;
  readonly #leaving = new Set<Promise<void>>();

  constructor(plan: PoolPlan, limits: Limits, log: Log) {
    const [min, max] = [Math.min(limits.min, plan.mostUseful), Math.min(limits.max, plan.mostUseful)];
    this.#plan = plan;
    this.#sizer = new Sizer({ ...limits, min, max });
    this.#log = log;
    this.#resize(min);
  }

  /** Follows the backlog, with no more than `room` further children. */
  async adjust(room: number, signal: AbortSignal): Promise<void> {
    const size = this.children.length;
    const load = await this.#plan.readLoad(size * 2);
    // A child that is starting, or crashing, has not yet shown what it can take.
    const isSettled = this.children.every(({ isReady }) => isReady);
    const wanted = this.#sizer.next({ now: performance.now(), load, size, room: isSettled ? room : 0 });
    if (wanted === size || signal.aborted) return;
    this.#log.info({ pool: this.#plan.name, from: size, to: wanted }, 'Changing the number of workers');
    this.#resize(wanted);
  }

  async stop(): Promise<void> {
    this.#resize(0);
    await Promise.all(this.#leaving);
  }

  #resize(size: number): void {
    const { name, services } = this.#plan;
    while (this.children.length < size) {
      this.children.push(new Child(`${name}-${this.children.length + 1}`, services, this.#log));
    }
    for (const child of this.children.splice(size)) {
      const leaving: Promise<void> = child.stop().finally(() => this.#leaving.delete(leaving));
      this.#leaving.add(leaving);
    }
  }
}
