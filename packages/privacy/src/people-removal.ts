import { getUser, markerOf, markUserChanged, users } from '@sojourn/accounts';
import { END_OF_TIME } from '@sojourn/core/time';
import { deliveries, fencePublishers } from '@sojourn/delivery';
import { groupCheckIns, groupEvents, groupPeople, groups } from '@sojourn/groups';
import type { Platform } from '@sojourn/platform';
import { chunksOf } from '@sojourn/runtime/collections';
import { allFinished } from '@sojourn/runtime/promises';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import { type AnyTable, type Database, owners, SYSTEM, type Table, type Transaction, type Where } from '@sojourn/store';
import { eraseFromJournal, eraseUsersFromJournal } from '@sojourn/tracking';

const AT_ONCE = 500;

type Rows = [table: AnyTable, owner: string, where?: Where];

/** What a group was told of these people. Events go first, so that none is published after the rest was looked for. */
function toldOf(groupId: string, ids: string[]): Rows[] {
  return [
    [groupEvents, groupId, { userId: { in: ids } }],
    [groupCheckIns, groupId, { userId: { in: ids } }],
    [deliveries, groupId, { memberId: { in: ids } }],
  ];
}

/** Commits only while nobody has the id. So a cleanup that runs late, or twice, takes nothing from its next holder. */
function whileVacant(database: Database, id: string, work: (store: Transaction) => Promise<unknown>): Promise<unknown> {
  return database.transaction(async (store) => !(await getUser(store, id)) && work(store));
}

async function removeRows(database: Database, id: string, [table, owner, where]: Rows): Promise<void> {
  async function removePage(store: Transaction): Promise<boolean> {
    const keys = await store.keys(table, owner, { where, limit: AT_ONCE });
    await allFinished(keys.map((key) => store.remove(table, owner, key.id)));
    return keys.length === AT_ONCE;
  }
  while (await whileVacant(database, id, removePage));
}

/** Removes a deleted person's rows, and all that their group was told of them. */
export async function forgetPerson(platform: Platform, groupId: string, id: string): Promise<void> {
  const { database } = platform;
  await fencePublishers(platform, groupId);
  for (const rows of toldOf(groupId, [id])) await removeRows(database, id, rows);
  await allFinished(database.tables.map((table) => removeRows(database, id, [table, id])));
  await whileVacant(database, id, (store) => eraseFromJournal(store, id, { from: 0, to: END_OF_TIME }));
}

/** A group that lives on can use their ids again, so collectors must forget them and their phones. */
async function uncachePeople(database: Database, groupId: string, ids: string[]): Promise<void> {
  if (!(await database.get(groups, groupId, groupId))) return;
  const oneForEachMarker = new Map(await mapInSlices(groupId, ids, (id) => [markerOf(id), id] as const));
  await database.transaction((store) =>
    allFinished(Array.from(oneForEachMarker.values(), (id) => markUserChanged(store, id))),
  );
}

/**
 * Removes all the people of a group that is deleted, or that `isRemovingPeople`. Nobody can be added to either. Their
 * list goes last, so that a rerun finds whoever is left.
 */
export async function forgetPeople(platform: Platform, groupId: string): Promise<void> {
  const { database } = platform;
  const removed: string[] = [];
  for await (const rows of database.pages(groupPeople, groupId, { limit: AT_ONCE })) {
    const group = await database.get(groups, groupId, groupId);
    if (group && !group.isRemovingPeople) return;
    const ids = rows.map(({ id }) => id);
    // A processor's commit checks the first of these and locks the second, so none can add a row afterwards.
    await database.removeOwnedBy(users, ids);
    await database.removeWhere(owners, SYSTEM, { id: { in: ids } });
    await allFinished(database.tables.map((table) => database.removeOwnedBy(table, ids)));
    if (group) {
      await fencePublishers(platform, groupId);
      for (const [table, owner, where] of toldOf(groupId, ids)) {
        await database.removeWhere(table as Table<Record<string, string>>, owner, where);
      }
    }
    removed.push(...ids);
  }
  if (removed.length > 0) await eraseUsersFromJournal(database, new Set(removed));
  await uncachePeople(database, groupId, removed);
  for (const ids of chunksOf(removed, AT_ONCE)) await database.removeWhere(groupPeople, groupId, { id: { in: ids } });
  await database.transaction(async (store) => {
    await store.update(groups, groupId, groupId, (group) => group && { ...group, isRemovingPeople: undefined });
    await markUserChanged(store, groupId);
  });
}
