import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '@sojourn/core/time/time';
import { type Delivery, deliveries } from '@sojourn/delivery/tables';
import { newId } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store/store';
import type { Row } from '@sojourn/store/table';

/** Short, so that a killed injector's work resumes well within 30 s. */
const LEASE_MS = 12 * SECOND;
const RENEW_EVERY_MS = LEASE_MS / 3;
const OUTAGE_TRIES = 10;

/** The sole right to make one attempt at a delivery. It renews itself until it is ended. */
export class Lease {
  readonly #store: Store;
  readonly #renewing = setInterval(() => this.#renew(), RENEW_EVERY_MS);
  #row: Row<Delivery>;
  #renewal: Promise<void> | undefined;
  #until: number;
  #hasEnded = false;

  private constructor(store: Store, row: Row<Delivery>, until: number) {
    this.#store = store;
    this.#row = row;
    this.#until = until;
  }

  /** Of all the injectors that read this version of the row, one gets the lease. */
  static async take(store: Store, row: Row<Delivery>, delivery: Delivery): Promise<Lease | undefined> {
    const dueAt = Date.now() + LEASE_MS;
    const taken = await store.replace(deliveries, row, { ...delivery, lease: newId(), dueAt });
    return taken && new Lease(store, taken, dueAt);
  }

  /** False once another injector may have taken over. A lease that ran out while the store was slow is renewed. */
  async isHeld(): Promise<boolean> {
    if (Date.now() >= this.#until && !this.#hasEnded) await this.#renew();
    return Date.now() < this.#until && !this.#hasEnded;
  }

  /**
   * Stores the attempt's end, and gives what was stored. After a takeover that is done only where the attempt
   * `hasPosted`. It waits out a short outage, since an outcome that is lost has to be shown as unknown.
   */
  async end(change: (delivery: Delivery) => Delivery, hasPosted: boolean): Promise<Delivery | undefined> {
    this.#hasEnded = true;
    clearInterval(this.#renewing);
    await this.#renewal;
    for (let tries = 1; ; tries++) {
      try {
        return await this.#write(change, hasPosted);
      } catch (error) {
        if (tries === OUTAGE_TRIES) throw error;
        await sleep(SECOND);
      }
    }
  }

  async #write(change: (delivery: Delivery) => Delivery, hasPosted: boolean): Promise<Delivery | undefined> {
    const { owner, id, value } = this.#row;
    // The row is nearly always as it was left, which saves reading it.
    const replaced = await this.#store.replace(deliveries, this.#row, change(value));
    if (replaced) return replaced.value;
    let changed: Delivery | undefined;
    await this.#store.update(deliveries, owner, id, (found) => {
      changed = found && (hasPosted || found.lease === value.lease) ? change(found) : undefined;
      return changed;
    });
    return changed;
  }

  /** One at a time: on a slow store, renewals that overlapped would each undo the other's version check, without end. */
  #renew(): Promise<void> {
    this.#renewal ??= this.#extend()
      .catch(() => {})
      .finally(() => {
        this.#renewal = undefined;
      });
    return this.#renewal;
  }

  async #extend(): Promise<void> {
    const { owner, id, value } = this.#row;
    const found = await this.#store.row(deliveries, owner, id);
    if (!found?.value.dueAt || found.value.lease !== value.lease) return;
    const dueAt = Date.now() + LEASE_MS;
    const renewed = await this.#store.replace(deliveries, found, { ...found.value, dueAt });
    if (!renewed) return;
    this.#row = renewed;
    this.#until = dueAt;
  }
}
