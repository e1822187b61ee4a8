import { type User, users } from '@sojourn/accounts/users/tables';
import { isWithin, type TimeRange } from '@sojourn/core/time/time';
import { type Delivery, deliveries } from '@sojourn/delivery/tables';
import { isStanding, type StoredVisit, visits } from '@sojourn/journal/tables';
import { type AnyTable, SYSTEM } from '@sojourn/store/table';
import { forgetLog } from '@sojourn/tracking/log/sealing';
import { type HeldFix, heldFixes, type Track, tracks } from '@sojourn/tracking/tables';
import type { BackupRow } from './file.ts';

/**
 * Makes rows that are read at different moments agree. A user's track is their moment: it holds their last number,
 * and an outbox of all that may not be written yet. A check-in numbered after it is left out with its deliveries,
 * as the restored track would give that number again. Tables must come in the order users, tracks, visits, deliveries.
 */
export class Cut {
  readonly #lastNumbers = new Map<string, number>();
  readonly #laterVisits = new Set<string>();
  readonly #withoutHistory = new Set<string>();
  readonly #erased = new Map<string, TimeRange[]>();

  get users(): number {
    return this.#lastNumbers.size;
  }

  hasUser(userId: string): boolean {
    return this.#lastNumbers.has(userId);
  }

  /** An erasure does not reach the rows of held fixes, so it must be known before they are copied. */
  noteErasures(owner: string, { state }: Track): void {
    if (state.erased?.length) this.#erased.set(owner, state.erased);
  }

  /** The value to back up, if any. */
  valueOf(table: AnyTable, { owner, value }: BackupRow): unknown {
    if (table === users) this.#noteUser(value as User);
    if (owner !== SYSTEM && !this.hasUser(owner)) return undefined;
    if (table === heldFixes) return (value as HeldFix[]).filter((held) => this.#isKept(held));
    if (table === tracks) return this.#track(owner, value as Track);
    if (table === visits) return this.#visit(owner, value as StoredVisit);
    if (table !== deliveries) return value;
    const { visitId, post } = value as Delivery;
    const isLater = (post.checkIn?.number ?? 0) > (this.#lastNumbers.get(owner) ?? 0);
    return isLater || (this.#laterVisits.has(visitId ?? '') && post.event !== 'question') ? undefined : value;
  }

  #noteUser({ id, historyDays }: User): void {
    this.#lastNumbers.set(id, 0);
    if (historyDays === 0) this.#withoutHistory.add(id);
  }

  #isKept([userId, [time]]: HeldFix): boolean {
    if (!this.hasUser(userId) || this.#withoutHistory.has(userId)) return false;
    return !this.#erased.get(userId)?.some((range) => isWithin(time, range));
  }

  #track(owner: string, stored: Track): Track {
    this.#lastNumbers.set(owner, stored.lastNumber);
    const track = { ...stored };
    forgetLog(track);
    return track;
  }

  #visit(owner: string, visit: StoredVisit): StoredVisit | undefined {
    if (!isStanding(visit) || (visit.number ?? 0) <= (this.#lastNumbers.get(owner) ?? 0)) return visit;
    this.#laterVisits.add(visit.id);
    // The track may know of the question, and would never ask it again.
    return visit.confirmedAt ? { ...visit, status: 'asking', number: null, confirmedAt: undefined } : undefined;
  }
}
