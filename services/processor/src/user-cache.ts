import type { User } from '@sojourn/accounts';
import { users } from '@sojourn/accounts';
import type { Rules } from '@sojourn/core/detection';
import { countCorners, loadRules } from '@sojourn/places';
import type { Row, Transaction } from '@sojourn/store';
import type { Track } from '@sojourn/tracking';
import { tracks } from '@sojourn/tracking';
import { LRUCache } from 'lru-cache';

const MOST_BYTES = 512 * 1024 * 1024;
const BYTES_EACH = { user: 3000, place: 400, corner: 80, range: 100 };

export interface LoadedUser {
  userRow: Row<User>;
  rules: Rules;
  /** Undefined until the user has one. */
  trackRow: Row<Track> | undefined;
  /** False while a transaction is changing the track in place, and for good if that one fails. */
  isCommitted: boolean;
}

function bytesOf({ userRow, rules, trackRow }: LoadedUser): number {
  const { user, place, corner, range } = BYTES_EACH;
  const ranges = userRow.value.pauses.length + (trackRow?.value.state.erased?.length ?? 0);
  const places = [rules, ...(rules.groups?.values() ?? [])].flatMap((one) => one.places);
  return (
    user * (1 + (rules.groups?.size ?? 0)) + place * places.length + corner * countCorners(places) + range * ranges
  );
}

/**
 * Keeps users' rows and places between their fixes. Every change to those rewrites the user's track, so a
 * transaction that started from a stale entry fails its version check, and its next try reads the store.
 */
export class UserCache {
  readonly #entries = new LRUCache<string, LoadedUser>({ maxSize: MOST_BYTES, sizeCalculation: bytesOf });

  peek(userId: string): LoadedUser | undefined {
    const cached = this.#entries.get(userId);
    return cached?.isCommitted ? cached : undefined;
  }

  /** Undefined for a deleted user. The entry is used again only if the transaction commits. */
  async load(transaction: Transaction, userId: string): Promise<LoadedUser | undefined> {
    const loaded = this.peek(userId) ?? (await this.#read(transaction, userId));
    if (!loaded) return undefined;
    transaction.assume(users, loaded.userRow);
    if (loaded.trackRow) transaction.assume(tracks, loaded.trackRow);
    loaded.isCommitted = false;
    transaction.afterCommit(() => {
      loaded.trackRow = transaction.peek(tracks, userId, userId);
      loaded.isCommitted = true;
    });
    return loaded;
  }

  async #read(transaction: Transaction, userId: string): Promise<LoadedUser | undefined> {
    this.#entries.delete(userId);
    const [userRow, trackRow] = await Promise.all([
      transaction.row(users, userId, userId),
      transaction.row(tracks, userId, userId),
    ]);
    if (!userRow) return undefined;
    // Places are read after the user's row, so that any change to them in between fails the commit's version check.
    const loaded = { userRow, trackRow, rules: await loadRules(transaction, userRow.value), isCommitted: false };
    this.#entries.set(userId, loaded);
    return loaded;
  }
}
