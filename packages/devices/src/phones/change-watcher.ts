import { setTimeout as sleep } from 'node:timers/promises';
import { changeMarkers } from '@sojourn/accounts';
import { SECOND } from '@sojourn/core/time';
import { type Platform, readPresences } from '@sojourn/platform';
import { batched } from '@sojourn/runtime/batched';
import { memoize } from '@sojourn/runtime/memoize';
import { type Database, SYSTEM } from '@sojourn/store';

/** A read of the markers is trusted for this long, counted from when it began. */
const TRUST_MS = 2 * SECOND;
/** Under steady traffic, the next read begins this early, so that no upload waits for it. */
const READ_AHEAD_MS = SECOND;

/** One process's view of the change markers. It reads them only while it is being asked. */
export class ChangeWatcher {
  readonly #database: Database;
  #versions = new Map<number, number>();
  #trustedUntil = 0;
  #readStartedAt = 0;
  #distrustedAt = 0;
  readonly #read = batched<null, never>(() => this.#readMarkers(), Number.POSITIVE_INFINITY);

  constructor(database: Database) {
    this.#database = database;
  }

  /** Where this is false, `refresh` must come before `versionOf`. */
  isFresh(): boolean {
    const now = performance.now();
    if (now - this.#readStartedAt > TRUST_MS - READ_AHEAD_MS && now < this.#trustedUntil) {
      this.#readStartedAt = now;
      // If this fails, the trust runs out, and the next `refresh` reports the outage.
      this.refresh().catch(() => {});
    }
    return now < this.#trustedUntil;
  }

  /** Resolves after a read that began after this call. */
  refresh(): Promise<unknown> {
    return this.#read([null]);
  }

  versionOf(marker: number): number | undefined {
    return this.#versions.get(marker);
  }

  /** Call after committing a change that this process must act on at once. */
  distrust(): void {
    this.#distrustedAt = performance.now();
    this.#trustedUntil = 0;
  }

  async #readMarkers(): Promise<never[]> {
    const startedAt = performance.now();
    this.#readStartedAt = startedAt;
    const rows = await this.#database.list(changeMarkers, SYSTEM);
    this.#versions = new Map(rows.map(({ id, version }) => [Number(id), version]));
    if (startedAt > this.#distrustedAt) this.#trustedUntil = startedAt + TRUST_MS;
    return [];
  }
}

export const changeWatcherOf = memoize((database: Database) => new ChangeWatcher(database));

/**
 * Call after committing a change that marked a user as changed. Once this resolves, no collector acts on what it had
 * cached of them. A collector that has missed heartbeats may still be serving, so only a clean stop rules one out.
 */
export async function waitForCollectors({
  database,
  workerId,
}: Pick<Platform, 'database' | 'workerId'>): Promise<void> {
  const trustEndsAt = performance.now() + TRUST_MS;
  changeWatcherOf(database).distrust();
  const elsewhere = (await readPresences(database)).some(
    ({ id, services, stopped }) => id !== workerId && services.includes('collector') && !stopped,
  );
  // A timer can fire a little early.
  while (elsewhere && performance.now() < trustEndsAt) await sleep(trustEndsAt - performance.now());
}
