import { getUser } from '@sojourn/accounts';
import { changeWatcherOf } from '@sojourn/devices';
import { groups, membersOf } from '@sojourn/groups';
import type { Platform } from '@sojourn/platform';
import type { Allowance } from '../push/allowance.ts';
import type { Denial } from '../push/senders.ts';
import { groupAllowances } from './allowances.ts';
import { WatchedCache } from './watched-cache.ts';

const MAX_CACHED = 100_000;

/** What the phones of a group's people count against, or why they are all refused. */
type Standing = Allowance[] | Denial;

export class GroupStandings {
  readonly #platform: Platform;
  readonly #cache: WatchedCache<Standing>;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#cache = new WatchedCache(changeWatcherOf(platform.database), MAX_CACHED);
  }

  cached(groupId: string): Standing | undefined {
    return this.#cache.get(groupId);
  }

  /** The first owner who is not suspended answers for the phones. */
  async load(groupId: string): Promise<Standing> {
    const { store } = this.#platform;
    const remember = this.#cache.prepare(groupId, groupId);
    const [group, members] = await Promise.all([store.get(groups, groupId, groupId), membersOf(store, groupId)]);
    const owners = members.filter(({ role }) => role === 'owner').map(({ id }) => getUser(store, id));
    const owner = (await Promise.all(owners)).find((user) => user && !user.suspended);
    let standing: Standing = 'unknown';
    if (group && !group.isRemovingPeople)
      standing = owner ? groupAllowances(this.#platform, group, owner.id) : 'suspended';
    remember(standing);
    return standing;
  }
}
