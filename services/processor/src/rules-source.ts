import type { User } from '@sojourn/accounts/users/tables';
import type { Dealt } from '@sojourn/checkins/turn';
import { isKnown, type Rules } from '@sojourn/core/detection/rules';
import { rulesWithin, vicinityOf } from '@sojourn/core/detection/vicinity';
import { HOUR } from '@sojourn/core/time/time';
import { loadRules } from '@sojourn/places/places';
import type { Store } from '@sojourn/store/store';
import type { Row } from '@sojourn/store/table';
import type { Track } from '@sojourn/tracking/tables';
import { LRUCache } from 'lru-cache';

/** About 400 MB. */
const MOST_PLACES = 1_200_000;
/** So few are quick to read again. They only take room that is spare, so that a crowd of them evicts nobody. */
const FEW_PLACES = 32;
const ROOM_FOR_FEW = MOST_PLACES / 8;
/** Bounds the harm where places were read in the very moment of a change, whose process then died. */
const LONGEST_KEPT_MS = 4 * HOUR;

function staysWithin(rules: Rules, { held, inputs }: Dealt): boolean {
  return (
    held.every((fix) => fix.private || isKnown(rules, fix)) &&
    inputs.every(
      ([, input]) =>
        Array.isArray(input) && (input[3] === undefined || isKnown(rules, { lat: input[3], lon: input[4] ?? 0 })),
    )
  );
}

/**
 * Gives each user's rules from memory, from the vicinity in their track, or from the store. The first two are good for
 * as long as the user's row keeps its version.
 */
export class RulesSource {
  readonly #store: Store;
  readonly #cache = new LRUCache<string, { version: number; rules: Rules }>({
    maxSize: MOST_PLACES,
    sizeCalculation: ({ rules }) => rules.places.length + 1,
    ttl: LONGEST_KEPT_MS,
  });

  constructor(store: Store) {
    this.#store = store;
  }

  /** Undefined where they must be loaded. */
  atHand({ owner, version, value }: Row<User>, track: Track, dealt: Dealt, now: number): Rules | undefined {
    const cached = this.#cache.get(owner);
    if (cached?.version === version) return cached.rules;
    const { vicinity } = track;
    if (vicinity?.userVersion !== version || vicinity.until < now) return undefined;
    const rules = rulesWithin(vicinity, value.pauses, value.historyDays);
    return staysWithin(rules, dealt) ? rules : undefined;
  }

  async load({ owner, version, value }: Row<User>): Promise<Rules> {
    const cache = this.#cache;
    const rules = await loadRules(this.#store, value);
    const isWorthKeeping = cache.has(owner) || rules.places.length > FEW_PLACES || cache.calculatedSize < ROOM_FOR_FEW;
    if (isWorthKeeping) cache.set(owner, { version, rules });
    return rules;
  }

  /** After a turn, gives a vicinity to a user who has no room in memory. Says whether an outdated one must be replaced. */
  noteVicinity({ owner, version }: Row<User>, track: Track, rules: Rules, now: number): boolean {
    if (rules.known) return false;
    const isOutdated = track.vicinity !== undefined && track.vicinity.userVersion !== version;
    const vicinity = this.#cache.has(owner) ? undefined : vicinityOf(rules, track.state);
    // Spread out, so that those made together are not all read again together.
    const until = now + Math.round((LONGEST_KEPT_MS * (1 + Math.random())) / 2);
    track.vicinity = vicinity && { centre: vicinity.centre, places: vicinity.places, userVersion: version, until };
    return isOutdated;
  }
}
