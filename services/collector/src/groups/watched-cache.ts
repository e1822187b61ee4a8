import { markerOf } from '@sojourn/accounts';
import type { ChangeWatcher } from '@sojourn/devices';
import { LRUCache } from 'lru-cache';

interface Entry<Value> {
  value: Value;
  marker: number;
  markerVersion: number | undefined;
}

/** Holds each value until the change marker of the user or group that it is about is rewritten. */
export class WatchedCache<Value> {
  readonly #changes: ChangeWatcher;
  readonly #entries: LRUCache<string, Entry<Value>>;

  constructor(changes: ChangeWatcher, mostEntries: number) {
    this.#changes = changes;
    // `max` would allocate room for every entry at the start.
    this.#entries = new LRUCache({ maxSize: mostEntries, sizeCalculation: () => 1 });
  }

  /** Call before `get`. Throws during an outage. */
  async refresh(): Promise<void> {
    if (!this.#changes.isFresh()) await this.#changes.refresh();
  }

  get(key: string): Value | undefined {
    const entry = this.#entries.get(key);
    return entry && this.#changes.versionOf(entry.marker) === entry.markerVersion ? entry.value : undefined;
  }

  /** Call before reading the value, so that a change during the read invalidates it too. Gives what stores it. */
  prepare(key: string, subjectId: string): (value: Value) => void {
    const marker = markerOf(subjectId);
    const markerVersion = this.#changes.versionOf(marker);
    return (value) => void this.#entries.set(key, { value, marker, markerVersion });
  }
}
