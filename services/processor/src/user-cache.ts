import { getHeapStatistics } from 'node:v8';
import { isPerson, type User, users } from '@sojourn/accounts';
import { draftOf, type PlaceList, type Rules, type TrackState } from '@sojourn/core/detection';
import { countCorners, loadRules, type PersonRules, personRules, withPlaceList } from '@sojourn/places';
import type { Reader, Row } from '@sojourn/store';
import { type Track, type TrackHead, tracks } from '@sojourn/tracking';
import { LRUCache } from 'lru-cache';
import { type Address, OffHeap } from './off-heap.ts';

/** Of the heap's limit, which Node takes from the machine's memory. What lies outside the heap counts too. */
const SHARE_OF_HEAP = 0.55;
const HEAP_BYTES_EACH = { entry: 200, rules: 300, place: 330, corner: 80, range: 100 };
/** About 16 circles. Larger rules stay on the heap, as unpacking them and their indexes for each fix would be slow. */
const LARGEST_PACKED_RULES_BYTES = 5600;

export interface LoadedUser {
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
  /** With the user's journal entries applied. */
  track: TrackHead;
}

/** What only a write of the track changes. `setAside` is a list, as each set of field names is remembered. */
type Fixed = Omit<TrackHead, 'state' | 'appliedSequence' | 'setAside'> &
  Pick<CachedUser, 'person' | 'isSuspended'> & {
    rules: Rules | undefined;
    setAside: [string, NonNullable<Track['setAside']>[string]][] | undefined;
  };

interface Entry {
  version: number;
  groupId: string | undefined;
  fixed: Address<Fixed>;
  largeRules: Rules | undefined;
  state: Address<TrackState>;
  /** Null while the state includes fixes that may not be in the journal. It must then not be decided from. */
  appliedSequence: number | null;
}

function heapBytesOf(rules: Rules): number {
  const { rules: each, place, corner, range } = HEAP_BYTES_EACH;
  return [rules, ...(rules.groups?.values() ?? [])].reduce(
    (sum, { places, paused }) =>
      sum + each + place * places.length + corner * countCorners(places) + range * paused.length,
    0,
  );
}

function isPackable(rules: Rules): boolean {
  return !rules.index && !rules.groups && heapBytesOf(rules) <= LARGEST_PACKED_RULES_BYTES;
}

/** Undefined for a user with no track, who has no version to check. */
export function forCache({ user: { id, suspended }, rules, person, trackRow }: LoadedUser): CachedUser | undefined {
  if (!trackRow) return undefined;
  const { version, value: track } = trackRow;
  return { id, rules: person?.own ?? rules, person, isSuspended: suspended === true, version, track };
}

export class UserCache {
  readonly #packed = new OffHeap();
  readonly #entries: LRUCache<string, Entry>;
  readonly #placesOf: (userId: string, groupId: string) => Promise<PlaceList>;

  constructor(
    placesOf: (userId: string, groupId: string) => Promise<PlaceList>,
    maxSize = Math.round(SHARE_OF_HEAP * getHeapStatistics().heap_size_limit),
  ) {
    this.#placesOf = placesOf;
    this.#entries = new LRUCache({
      maxSize,
      sizeCalculation: ({ fixed, state, largeRules }) =>
        this.#packed.bytesAt(fixed) +
        this.#packed.bytesAt(state) +
        HEAP_BYTES_EACH.entry +
        (largeRules ? heapBytesOf(largeRules) : 0),
      dispose: ({ fixed, state }) => {
        this.#packed.remove(fixed);
        this.#packed.remove(state);
      },
    });
  }

  /** A copy. It does not count as a use, since an active user's track is written, and so set again, at each flush. */
  peek(id: string): CachedUser | undefined {
    const entry = this.#entries.peek(id);
    if (!entry || entry.appliedSequence === null) return undefined;
    const fixed = this.#packed.get(entry.fixed);
    const { partition, timer, keptFrom, receivedFrom, openSilence, person, isSuspended } = fixed;
    const { version, appliedSequence } = entry;
    const state = this.#packed.get(entry.state);
    const setAside = fixed.setAside && Object.fromEntries(fixed.setAside);
    const track = { partition, state, appliedSequence, timer, keptFrom, receivedFrom, setAside, openSilence };
    const rules = (entry.largeRules ?? fixed.rules) as Rules;
    return { id, rules, person, isSuspended, version, track };
  }

  /** For one of an application's people who is cached. */
  groupOf(id: string): string | undefined {
    return this.#entries.peek(id)?.groupId;
  }

  /** Reads the user, whose entry is gone until it is set again. Undefined for one who is deleted. */
  async take(store: Reader, userId: string): Promise<LoadedUser | undefined> {
    const entry = this.#entries.peek(userId);
    // If unpacked objects outlived the reads, V8 would learn to allocate those of `peek` in its old generation too.
    const cachedRules = entry && (entry.largeRules ?? structuredClone(this.#packed.get(entry.fixed).rules));
    this.#entries.delete(userId);
    const [user, trackRow] = await Promise.all([store.get(users, userId, userId), store.row(tracks, userId, userId)]);
    if (!user) return undefined;
    if (isPerson(user)) {
      const person = personRules(user);
      return { user, rules: withPlaceList(person, await this.#placesOf(userId, person.groupId)), person, trackRow };
    }
    // Places are read after the track, so that any change to them in between fails the commit's version check.
    const rules = cachedRules && entry.version === trackRow?.version ? cachedRules : await loadRules(store, user);
    return { user, rules, trackRow };
  }

  set({ id, rules, person, isSuspended, version, track }: CachedUser): void {
    const { partition, timer, keptFrom, receivedFrom, openSilence, appliedSequence = 0 } = track;
    const largeRules = isPackable(rules) ? undefined : rules;
    const fixed = this.#packed.add<Fixed>({
      partition,
      timer,
      keptFrom,
      receivedFrom,
      openSilence,
      setAside: track.setAside && Object.entries(track.setAside),
      rules: largeRules ? undefined : rules,
      person,
      isSuspended,
    });
    const state = this.#packed.add(draftOf(track.state));
    this.#entries.set(id, { version, groupId: person?.groupId, fixed, largeRules, state, appliedSequence });
  }

  /** Call before appending the fixes that lead to this state, so that it need not stay on the heap until they commit. */
  moveOn(id: string, state: TrackState): void {
    const entry = this.#entries.peek(id);
    if (!entry) return;
    const before = entry.state;
    entry.appliedSequence = null;
    entry.state = this.#packed.add(state);
    this.#packed.remove(before);
  }

  /** Call once those fixes are in the journal. */
  confirm(id: string, appliedSequence: number): void {
    const entry = this.#entries.peek(id);
    if (entry) entry.appliedSequence = appliedSequence;
  }
}
