import { getHeapStatistics } from 'node:v8';
import { isPerson, type User, users } from '@sojourn/accounts';
import type { PlaceList, Rules } from '@sojourn/core/detection';
import { countCorners, loadRules, type PersonRules, personRules, withPlaceList } from '@sojourn/places';
import type { Reader, Row } from '@sojourn/store';
import { type Track, tracks } from '@sojourn/tracking';
import { LRUCache } from 'lru-cache';

/** The rest is for the journal's entries, and for garbage. */
const SHARE_OF_HEAP = 0.55;
const BYTES_EACH = { user: 1500, place: 330, corner: 80, range: 100 };
const NO_TAIL: Track['tail'] = [];

interface LoadedUser {
  user: User;
  rules: Rules;
  person?: PersonRules;
  trackRow: Row<Track> | undefined;
}

/** What it takes to decide a user's next fix. Whatever changes any of it also rewrites their track. */
export interface CachedUser {
  id: string;
  /** A person's lack the places, which are taken from their group for each batch. */
  rules: Rules;
  person: PersonRules | undefined;
  isSuspended: boolean;
  /** Of the stored track. A commit that checks it fails where this entry is stale. */
  version: number;
  /** With the user's journal entries applied, and without history. */
  track: Track;
}

function bytesOf({ rules, track }: CachedUser): number {
  const { user, place, corner, range } = BYTES_EACH;
  const ranges = rules.paused.length + (track.state.erased?.length ?? 0) + track.state.past.length;
  const all = [rules, ...(rules.groups?.values() ?? [])];
  return all.reduce(
    (sum, { places }) => sum + user + place * places.length + corner * countCorners(places),
    range * ranges,
  );
}

export class UserCache {
  readonly #entries = new LRUCache<string, CachedUser>({
    maxSize: Math.round(SHARE_OF_HEAP * getHeapStatistics().heap_size_limit),
    sizeCalculation: bytesOf,
  });
  readonly #placesOf: (userId: string, groupId: string) => Promise<PlaceList>;

  constructor(placesOf: (userId: string, groupId: string) => Promise<PlaceList>) {
    this.#placesOf = placesOf;
  }

  /** It does not count as a use, since an active user's track is written, and so set again, every few minutes. */
  peek(userId: string): CachedUser | undefined {
    return this.#entries.peek(userId);
  }

  /** Reads the user, whose entry is gone until it is set again. Undefined for one who is deleted. */
  async take(store: Reader, userId: string): Promise<LoadedUser | undefined> {
    const cached = this.#entries.peek(userId);
    this.#entries.delete(userId);
    const [user, trackRow] = await Promise.all([store.get(users, userId, userId), store.row(tracks, userId, userId)]);
    if (!user) return undefined;
    if (isPerson(user)) {
      const person = personRules(user);
      return { user, rules: withPlaceList(person, await this.#placesOf(userId, person.groupId)), person, trackRow };
    }
    // Places are read after the track, so that any change to them in between fails the commit's version check.
    const rules = cached && cached.version === trackRow?.version ? cached.rules : await loadRules(store, user);
    return { user, rules, trackRow };
  }

  /** A user with no track has no version to check, and so no entry. */
  set({ user: { id, suspended }, rules, person, trackRow }: LoadedUser): CachedUser | undefined {
    if (!trackRow) return undefined;
    const track = { ...trackRow.value, tail: NO_TAIL, logMark: undefined, logKey: undefined };
    const cached = {
      id,
      rules: person?.own ?? rules,
      person,
      isSuspended: suspended === true,
      version: trackRow.version,
      track,
    };
    this.#entries.set(id, cached);
    return cached;
  }
}
