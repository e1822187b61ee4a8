import type { Platform } from '@sojourn/operations/open';
import { SYSTEM } from '@sojourn/store/table';
import { heldRange, heldRows } from '@sojourn/tracking/held';
import { type HeldFix, heldFixes } from '@sojourn/tracking/tables';
import { allFinished, awaitedLater } from './promises.ts';

const ROWS_A_PAGE = 50;
/** Fixes become text before the garbage collector has had to move them. */
const FIXES_A_WRITE = 2000;

/** One batch's part of the journal. */
export interface Draft {
  add(fix: HeldFix): void;
  /** Resolves once all are stored. */
  finish(): Promise<unknown>;
  withdraw(): Promise<unknown>;
}

interface Entry {
  id: string;
  partition: number;
  /** Any number by which the caller will say when it is finished with. */
  mark: number;
}

/** The stored copy of the fixes that this processor holds. It removes only rows that it has written or read. */
export class Journal {
  readonly #platform: Platform;
  #entries: Entry[] = [];

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  get isEmpty(): boolean {
    return this.#entries.length === 0;
  }

  draft(mark: number): Draft {
    const { store, queue } = this.#platform;
    const waiting: HeldFix[] = [];
    const ids: string[] = [];
    const writes: Promise<unknown>[] = [];
    const write = (): void => {
      const rows = heldRows(waiting.splice(0), queue.partitions);
      // Noted first, as a write that fails may still have landed.
      for (const { id, partition } of rows) this.#entries.push({ id, partition, mark });
      ids.push(...rows.map(({ id }) => id));
      writes.push(awaitedLater(store.write(heldFixes, rows)));
    };
    return {
      add(fix) {
        if (waiting.push(fix) === FIXES_A_WRITE) write();
      },
      finish() {
        write();
        return allFinished(writes);
      },
      withdraw: () => this.#remove(ids),
    };
  }

  /** As when an earlier owner's write landed after this one had read the rows. */
  async hasUnknownRows(partition: number): Promise<boolean> {
    const stored = await this.#platform.store.count(heldFixes, SYSTEM, heldRange(partition));
    return stored > this.#entries.filter((entry) => entry.partition === partition).length;
  }

  /** Takes on what a partition's earlier owners left. */
  async *adopt(partition: number, mark: number): AsyncGenerator<HeldFix[]> {
    const known = new Set(this.#entries.map(({ id }) => id));
    const query = { ...heldRange(partition), limit: ROWS_A_PAGE };
    for await (const rows of this.#platform.store.pages(heldFixes, SYSTEM, query)) {
      for (const { id, value } of rows.filter((row) => !known.has(row.id))) {
        yield value;
        this.#entries.push({ id, partition, mark });
      }
    }
  }

  /** Leaves the rows to the partition's next owner. */
  disown(partition: number): void {
    this.#entries = this.#entries.filter((entry) => entry.partition !== partition);
  }

  /** Marks must never fall. */
  async removeUpTo(mark: number): Promise<void> {
    const kept = this.#entries.findIndex((entry) => entry.mark > mark);
    const finished = this.#entries.slice(0, kept < 0 ? undefined : kept);
    await this.#remove(finished.map(({ id }) => id));
    this.#entries.splice(0, finished.length);
  }

  #remove(ids: string[]): Promise<unknown> {
    return Promise.all(ids.map((id) => this.#platform.store.remove(heldFixes, SYSTEM, id)));
  }
}
