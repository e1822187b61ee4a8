import { changeUser, DEFAULT_HISTORY_DAYS, type Person, users } from '@sojourn/accounts';
import { groupPeople, personId, requireGroupRoom, requirePerson } from '@sojourn/groups';
import { type InTransaction, inTransaction, type Platform } from '@sojourn/platform';
import { finishCleanups } from '@sojourn/privacy';
import { chunksOf } from '@sojourn/runtime/collections';
import { oneAtATime } from '@sojourn/runtime/one-at-a-time';
import { allFinished } from '@sojourn/runtime/promises';
import type { Store } from '@sojourn/store';
import { noteChangedRules, trackForUpdate } from '@sojourn/tracking';

/** Few enough that other commits get in between. */
const ADDED_AT_ONCE = 500;

interface Newcomer {
  id: string;
  externalId: string;
  /** Of the last person who had this id. */
  deletedAt: number | undefined;
}

async function findNewcomers(store: Store, groupId: string, externalIds: string[]): Promise<Newcomer[]> {
  const found = await Promise.all(
    externalIds.map(async (externalId) => {
      const id = personId(groupId, externalId);
      const entry = await store.get(groupPeople, groupId, id);
      return entry?.externalId === undefined ? [{ id, externalId, deletedAt: entry?.deletedAt }] : [];
    }),
  );
  return found.flat();
}

async function insert(transaction: InTransaction, groupId: string, newcomer: Newcomer): Promise<void> {
  const { store, clock } = transaction;
  const { id, externalId, deletedAt } = newcomer;
  await store.addOwner(id, 'user');
  await store.put(groupPeople, groupId, id, { id, externalId });
  await store.put(users, id, id, {
    id,
    name: externalId,
    role: 'user',
    createdAt: clock.now(),
    historyDays: DEFAULT_HISTORY_DAYS,
    pauses: [],
    person: { groupId, externalId, tags: [] },
  });
  if (deletedAt !== undefined) (await trackForUpdate(transaction, id)).receivedFrom = deletedAt;
}

/**
 * Creates those of the people who do not exist, and is safe to repeat. Where there is no room for them all, it throws
 * a `ConflictError`. Call it outside any transaction.
 */
export async function addPeople(platform: Platform, groupId: string, externalIds: string[]): Promise<void> {
  const missing: string[] = [];
  for (const some of chunksOf([...new Set(externalIds)], ADDED_AT_ONCE)) {
    missing.push(...(await findNewcomers(platform.store, groupId, some)).map(({ externalId }) => externalId));
  }
  if (missing.length === 0) return;
  await oneAtATime(`${groupId} people`, async () => {
    for (let start = 0; start < missing.length; start += ADDED_AT_ONCE) {
      await inTransaction(platform, async (transaction) => {
        const { store } = transaction;
        const newcomers = await findNewcomers(store, groupId, missing.slice(start, start + ADDED_AT_ONCE));
        // The first part asks for all the others too, so that a refusal adds nobody.
        const others = start === 0 ? await findNewcomers(platform.store, groupId, missing.slice(ADDED_AT_ONCE)) : [];
        await requireGroupRoom(transaction, groupId, 'people', newcomers.length + others.length);
        // A deletion may be under way, or cut short by a crash. Finishing it is safe to repeat.
        for (const { id, deletedAt } of newcomers) if (deletedAt !== undefined) await finishCleanups(platform, id);
        await allFinished(newcomers.map((newcomer) => insert(transaction, groupId, newcomer)));
      });
    }
  });
}

/** Creates the person if need be. Tags that are given replace theirs, from their next fix on. */
export async function putPerson(
  platform: Platform,
  groupId: string,
  externalId: string,
  { tags }: { tags?: string[] },
): Promise<Person> {
  await addPeople(platform, groupId, [externalId]);
  return inTransaction(platform, async (transaction) => {
    const found = await requirePerson(transaction.store, groupId, externalId);
    if (!tags || JSON.stringify(tags) === JSON.stringify(found.person.tags)) return found;
    const changed = { ...found, person: { ...found.person, tags } };
    await noteChangedRules(transaction, found.id);
    await changeUser(transaction.store, found.id, () => changed);
    return changed;
  });
}
