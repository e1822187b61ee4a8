import type { Rules } from '@sojourn/core/rules';
import { MINUTE } from '@sojourn/core/time';
import { loadRules } from '@sojourn/domain/places/places';
import type { User } from '@sojourn/domain/users/tables';
import type { Store } from '@sojourn/store/store';
import type { Row } from '@sojourn/store/table';
import { LRUCache } from 'lru-cache';

/** About 400 MB. */
const MOST_PLACES = 1_200_000;
/** So few are quick to read again. They only take room that is spare, so that a crowd of them evicts nobody. */
const FEW_PLACES = 32;
const ROOM_FOR_FEW = MOST_PLACES / 4;
/** Bounds the harm where a process died between writing a place and marking its user as changed. */
const LONGEST_KEPT_MS = 30 * MINUTE;

/** Each user's indexed places, good for as long as the user's row keeps its version. */
export class RulesCache {
  readonly #store: Store;
  readonly #entries = new LRUCache<string, { version: number; rules: Rules }>({
    maxSize: MOST_PLACES,
    sizeCalculation: ({ rules }) => rules.places.length + 1,
    ttl: LONGEST_KEPT_MS,
  });

  constructor(store: Store) {
    this.#store = store;
  }

  async rulesOf({ owner, version, value }: Row<User>): Promise<Rules> {
    const cached = this.#entries.get(owner);
    if (cached?.version === version) return cached.rules;
    const rules = await loadRules(this.#store, value);
    const isWorthKeeping = cached || rules.places.length > FEW_PLACES || this.#entries.calculatedSize < ROOM_FOR_FEW;
    if (isWorthKeeping) this.#entries.set(owner, { version, rules });
    return rules;
  }
}
