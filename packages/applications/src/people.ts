import { changeUser, DEFAULT_HISTORY_DAYS, type Person, users } from '@sojourn/accounts';
import { groupPeople, groupRoom, personId, requireGroupRoom, requirePerson } from '@sojourn/groups';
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

/** Gives those for whom there is no room. */
function addNewcomers(platform: Platform, groupId: string, externalIds: string[]): Promise<string[]> {
  return inTransaction(platform, async (transaction) => {
    const newcomers = await findNewcomers(transaction.store, groupId, externalIds);
    const { left } = await groupRoom(transaction, groupId, 'people');
    const admitted = newcomers.slice(0, left);
    // A deletion may be under way, or cut short by a crash. Finishing it is safe to repeat.
    for (const { id, deletedAt } of admitted) if (deletedAt !== undefined) await finishCleanups(platform, id);
    await allFinished(admitted.map((newcomer) => insert(transaction, groupId, newcomer)));
    return newcomers.slice(left).map(({ externalId }) => externalId);
  });
}

/**
 * Creates those of the people who do not exist, in order, and gives those for whom there was no room. It is safe to
 * repeat. Call it outside any transaction.
 */
export async function addPeople(platform: Platform, groupId: string, externalIds: string[]): Promise<string[]> {
  const refused: string[] = [];
  for (const some of chunksOf([...new Set(externalIds)], ADDED_AT_ONCE)) {
    const missing = (await findNewcomers(platform.store, groupId, some)).map(({ externalId }) => externalId);
    if (missing.length === 0) continue;
    refused.push(...(await oneAtATime(`${groupId} people`, () => addNewcomers(platform, groupId, missing))));
  }
  return refused;
}

/** Creates the person if need be. Tags that are given replace theirs, from their next fix on. */
export async function putPerson(
  platform: Platform,
  groupId: string,
  externalId: string,
  { tags }: { tags?: string[] },
): Promise<Person> {
  const refused = await addPeople(platform, groupId, [externalId]);
  return inTransaction(platform, async (transaction) => {
    // For its explanation.
    await requireGroupRoom(transaction, groupId, 'people', refused.length);
    const found = await requirePerson(transaction.store, groupId, externalId);
    if (!tags || JSON.stringify(tags) === JSON.stringify(found.person.tags)) return found;
    const changed = { ...found, person: { ...found.person, tags } };
    await noteChangedRules(transaction, found.id);
    await changeUser(transaction.store, found.id, () => changed);
    return changed;
  });
}
