import { type Account, getAccount, markUserChanged } from '@sojourn/accounts';
import { tellMembers } from '@sojourn/delivery';
import { waitForCollectors } from '@sojourn/devices';
import { type Group, type GroupKey, groupKeys, groups, type KeyScope } from '@sojourn/groups';
import { type Actor, changeGroupAs, GROUP_LIMITS } from '@sojourn/households';
import type { Platform } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';
import { hashSecret, newId, newSecret, secretMatches } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store';

/** A key names its own row, so finding it needs no index across groups. */
const KEY = /^sjk_([0-9a-f]{20})_([0-9a-f]{20})_([\w-]+)$/;

const WHAT_IT_SEES: Record<KeyScope, string> = {
  full: 'It can read what you share with the group from now on, and change its places and destinations.',
  read: 'It can read what you share with the group from now on.',
  fixes: 'It can read nothing.',
};

export interface KeyHolder {
  key: GroupKey;
  group: Group;
  /** The owner who answers for the key. It must be refused while they are suspended. */
  maker: Account;
}

/**
 * Undefined for anything but a key that stands. Whatever changes the answer rewrites the change marker of the group's
 * id, so it may be cached under `markerOf(groupId)`.
 */
export async function identifyKey(store: Store, token: string): Promise<KeyHolder | undefined> {
  const [, groupId, keyId, secret] = KEY.exec(token) ?? [];
  if (!groupId || !keyId || !secret) return undefined;
  const [key, group] = await Promise.all([store.get(groupKeys, groupId, keyId), store.get(groups, groupId, groupId)]);
  if (!key || !group || !secretMatches(secret, key.secretHash)) return undefined;
  const maker = await getAccount(store, key.createdBy);
  return maker && { key, group, maker };
}

export function hasScope({ scope }: GroupKey, needed: KeyScope): boolean {
  return scope === 'full' || scope === needed;
}

/** The key itself is given only here: what is stored is its hash. */
export function createKey(
  platform: Platform,
  actor: Actor,
  { name, scope }: Pick<GroupKey, 'name' | 'scope'>,
): Promise<GroupKey & { token: string }> {
  const [id, secret] = [newId(), newSecret()];
  return changeGroupAs('owner', platform, actor, async (transaction, group) => {
    const { store, clock } = transaction;
    if ((await store.count(groupKeys, group.id)) >= GROUP_LIMITS.keys) {
      throw new ConflictError(`A group can have ${GROUP_LIMITS.keys} keys. Revoke one first.`);
    }
    const key = { id, name, scope, secretHash: hashSecret(secret), createdBy: actor.userId, createdAt: clock.now() };
    await store.put(groupKeys, group.id, id, key);
    const text = `"${group.name}" has a new key for an application, "${name}". ${WHAT_IT_SEES[scope]}`;
    await tellMembers(transaction, group.id, { text, except: actor.userId });
    return { ...key, token: `sjk_${group.id}_${id}_${secret}` };
  });
}

/** Once this resolves, no process takes the key. */
export async function revokeKey(platform: Platform, actor: Actor, keyId: string): Promise<void> {
  await changeGroupAs('owner', platform, actor, async ({ store }, group) => {
    await store.require(groupKeys, group.id, keyId, 'key');
    await store.remove(groupKeys, group.id, keyId);
    await markUserChanged(store, group.id);
  });
  await waitForCollectors(platform);
}
