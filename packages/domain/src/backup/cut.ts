import { type AnyTable, SYSTEM } from '@sojourn/store/table';
import { type Delivery, deliveries } from '../deliveries/tables.ts';
import { type HeldFix, heldFixes, type Track, tracks } from '../tracking/tables.ts';
import { users } from '../users/tables.ts';
import { isStanding, type StoredVisit, visits } from '../visits/tables.ts';
import type { BackupRow } from './file.ts';

/**
 * Makes rows that are read at different moments agree. A user's track is their moment: it holds their last number,
 * and an outbox of all that may not be written yet. A check-in numbered after it is left out with its deliveries,
 * as the restored track would give that number again. Tables must come in the order users, tracks, visits, deliveries.
 */
export class Cut {
  readonly #lastNumbers = new Map<string, number>();
  readonly #laterVisits = new Set<string>();

  get users(): number {
    return this.#lastNumbers.size;
  }

  hasUser(userId: string): boolean {
    return this.#lastNumbers.has(userId);
  }

  /** The value to back up, if any. */
  valueOf(table: AnyTable, { owner, value }: BackupRow): unknown {
    if (table === users) this.#lastNumbers.set(owner, 0);
    if (owner !== SYSTEM && !this.hasUser(owner)) return undefined;
    if (table === heldFixes) return (value as HeldFix[]).filter(([userId]) => this.hasUser(userId));
    if (table === tracks) this.#lastNumbers.set(owner, (value as Track).lastNumber);
    if (table === visits) return this.#visit(owner, value as StoredVisit);
    if (table !== deliveries) return value;
    const { visitId, post } = value as Delivery;
    const isLater = (post.checkIn?.number ?? 0) > (this.#lastNumbers.get(owner) ?? 0);
    return isLater || (this.#laterVisits.has(visitId ?? '') && post.event !== 'question') ? undefined : value;
  }

  #visit(owner: string, visit: StoredVisit): StoredVisit | undefined {
    if (!isStanding(visit) || (visit.number ?? 0) <= (this.#lastNumbers.get(owner) ?? 0)) return visit;
    this.#laterVisits.add(visit.id);
    // The track may know of the question, and would never ask it again.
    return visit.confirmedAt ? { ...visit, status: 'asking', number: null, confirmedAt: undefined } : undefined;
  }
}
