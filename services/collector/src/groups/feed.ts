import { addPeople } from '@sojourn/applications';
import { changeWatcherOf } from '@sojourn/devices';
import { personId } from '@sojourn/groups';
import type { Platform } from '@sojourn/platform';
import { batched } from '@sojourn/runtime/batched';
import { nextSlice } from '@sojourn/runtime/time-slices';
import type { PersonFix } from '@sojourn/sources/push/group-batch';
import { packFix, publishInputs, type QueuedInput } from '@sojourn/tracking';
import { LRUCache } from 'lru-cache';
import { Pace } from './pace.ts';
import { WatchedCache } from './watched-cache.ts';

/** Every key sends as the same device, so a fix that comes again under another key is still a repeat. */
const DEVICE = 'application';
const MAX_CACHED_PEOPLE = 500_000;
const MAX_FEEDS = 10_000;
/** Uploads that wait together are joined, up to about this many fixes. */
const FIXES_JOINED = 2000;
/** Someone who is not in the cache is probably new, which is work for the store and the processor. */
const UNKNOWN_IN_FULL_PIECE = 200;

interface Piece {
  fixes: PersonFix[];
  /** The users' ids, by the application's. */
  userIds: Map<string, string>;
  unknown: { person: string; remember: () => void }[];
}

/** Takes groups' fixes to the queue: each group's in the order given, and at its own pace. */
export class Feeds {
  readonly #platform: Platform;
  readonly #userIds: WatchedCache<string>;
  readonly #feeds: LRUCache<string, (fixes: PersonFix[]) => Promise<boolean[]>>;
  #sending = 0;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#userIds = new WatchedCache(changeWatcherOf(platform.database), MAX_CACHED_PEOPLE);
    this.#feeds = new LRUCache({
      maxSize: MAX_FEEDS,
      sizeCalculation: () => 1,
      memoMethod: (groupId) => {
        const pace = new Pace(platform, () => this.#sending);
        return batched((fixes) => this.#publishInPieces(groupId, pace, fixes), FIXES_JOINED);
      },
    });
  }

  /** Says of each fix whether it is durable. One that is not is of a new person for whom the group has no room. */
  publish(groupId: string, fixes: PersonFix[]): Promise<boolean[]> {
    return this.#feeds.memo(groupId)(fixes);
  }

  async #publishInPieces(groupId: string, pace: Pace, fixes: PersonFix[]): Promise<boolean[]> {
    const areKept: boolean[] = [];
    this.#sending++;
    try {
      while (areKept.length < fixes.length) {
        const size = await pace.nextSize();
        await Promise.all([nextSlice(groupId), this.#userIds.refresh()]);
        const piece = this.#cut(groupId, fixes.slice(areKept.length, areKept.length + size));
        await this.#admit(groupId, piece);
        await publishInputs(this.#platform, this.#inputsOf(piece));
        await pace.sent(Math.max(piece.fixes.length, size * (piece.unknown.length / UNKNOWN_IN_FULL_PIECE)));
        for (const { person } of piece.fixes) areKept.push(piece.userIds.has(person));
      }
      return areKept;
    } finally {
      this.#sending--;
    }
  }

  #cut(groupId: string, fixes: PersonFix[]): Piece {
    const piece: Piece = { fixes: [], userIds: new Map(), unknown: [] };
    for (const fix of fixes) {
      if (piece.unknown.length >= UNKNOWN_IN_FULL_PIECE) break;
      piece.fixes.push(fix);
      const { person } = fix;
      if (piece.userIds.has(person)) continue;
      const key = groupId + person;
      const known = this.#userIds.get(key);
      const userId = known ?? personId(groupId, person);
      piece.userIds.set(person, userId);
      if (known) continue;
      const store = this.#userIds.prepare(key, userId);
      piece.unknown.push({ person, remember: () => store(userId) });
    }
    return piece;
  }

  /** Creates the piece's new people, and takes those for whom there is no room out of its `userIds`. */
  async #admit(groupId: string, { unknown, userIds }: Piece): Promise<void> {
    const people = unknown.map(({ person }) => person);
    for (const person of await addPeople(this.#platform, groupId, people)) userIds.delete(person);
    for (const { person, remember } of unknown) if (userIds.has(person)) remember();
  }

  /** Fixes count as received now, or a timer that one of them sets could be overdue before the next piece is queued. */
  #inputsOf({ fixes, userIds }: Piece): QueuedInput[] {
    const origin = { device: DEVICE, received: this.#platform.clock.now() };
    const inputs: QueuedInput[] = [];
    for (const { person, reading } of fixes) {
      const userId = userIds.get(person);
      if (userId) inputs.push([userId, packFix(Object.assign(reading, origin))]);
    }
    return inputs;
  }
}
