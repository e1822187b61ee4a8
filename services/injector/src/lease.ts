import { SECOND } from '@sojourn/core/time';
import { type Delivery, deliveries } from '@sojourn/delivery';
import type { Platform } from '@sojourn/platform';
import { newId } from '@sojourn/runtime/tokens';
import type { Row } from '@sojourn/store';

/** Short, so that a killed injector's work resumes well within 30 s. */
const LEASE_MS = 12 * SECOND;
const RENEW_EVERY_MS = LEASE_MS / 3;

/** The injector that commits this has the sole right to make the delivery's next attempt. */
export function withNewLease(delivery: Delivery, now: number): Delivery {
  return { ...delivery, lease: newId(), dueAt: now + LEASE_MS };
}

/** Renews a lease that has been committed, until `stop`. */
export class Lease {
  readonly #platform: Pick<Platform, 'store' | 'clock'>;
  readonly #row: Row<Delivery>;
  readonly #timer = setInterval(() => this.#renew(), RENEW_EVERY_MS);
  #renewal: Promise<void> | undefined;
  #expiresAt: number;
  #isStopped = false;

  constructor(platform: Pick<Platform, 'store' | 'clock'>, row: Row<Delivery>) {
    this.#platform = platform;
    this.#row = row;
    this.#expiresAt = row.value.dueAt ?? 0;
  }

  /** False once another injector may have taken over. A lease that ran out while the store was slow is renewed. */
  async isValid(): Promise<boolean> {
    const { clock } = this.#platform;
    if (clock.now() >= this.#expiresAt && !this.#isStopped) await this.#renew();
    return clock.now() < this.#expiresAt && !this.#isStopped;
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    clearInterval(this.#timer);
    await this.#renewal;
  }

  /** One at a time: on a slow store, renewals that overlapped would each fail the other's version check, without end. */
  #renew(): Promise<void> {
    this.#renewal ??= this.#extend()
      .catch(() => {})
      .finally(() => {
        this.#renewal = undefined;
      });
    return this.#renewal;
  }

  async #extend(): Promise<void> {
    const { store, clock } = this.#platform;
    const { owner, id, value } = this.#row;
    const isOurs = (found?: Delivery): found is Delivery => !!found?.dueAt && found.lease === value.lease;
    const stored = await store.update(deliveries, owner, id, (found) =>
      isOurs(found) ? { ...found, dueAt: clock.now() + LEASE_MS } : undefined,
    );
    if (isOurs(stored)) this.#expiresAt = stored.dueAt ?? 0;
  }
}
