import type { Reader, Row, Store } from '@sojourn/store';
import { type PlaceChange, placeChanges } from './tables.ts';

const LATEST = 'latest';
/** A process that is further behind reads all the group's places again. */
const CHANGES_KEPT = 100;

function slotOf(revision: number): string {
  return String(revision % CHANGES_KEPT);
}

/** Its version changes with any of the group's places. */
export function latestChange(store: Reader, groupId: string): Promise<Row<PlaceChange> | undefined> {
  return store.row(placeChanges, groupId, LATEST);
}

/** Call in each transaction that writes a group's places, so that the change applies to its people's next fixes. */
export async function noteChangedPlaces(transaction: Store, groupId: string, placeIds: string[]): Promise<void> {
  if (placeIds.length === 0) return;
  const revision = ((await latestChange(transaction, groupId))?.value.revision ?? 0) + 1;
  await transaction.put(placeChanges, groupId, LATEST, { revision });
  await transaction.put(placeChanges, groupId, slotOf(revision), { revision, placeIds });
}

/**
 * The latest change and, where they are still known, the ids of the places that have changed since a revision. It uses
 * queries, as a transaction would answer a read by key with what it saw before.
 */
export async function changesSince(
  store: Reader,
  groupId: string,
  since = Number.POSITIVE_INFINITY,
): Promise<{ latest: Row<PlaceChange> | undefined; placeIds: string[] | undefined }> {
  const rows = await store.list(placeChanges, groupId, {
    where: { or: [{ id: LATEST }, ...(Number.isFinite(since) ? [{ revision: { gt: since } }] : [])] },
  });
  const latest = rows.find(({ id }) => id === LATEST);
  const revision = latest?.value.revision ?? 0;
  const changes = rows.filter((row) => row !== latest && row.value.revision <= revision);
  const areKnown = changes.length > 0 && changes.length === revision - since;
  return {
    latest,
    placeIds: areKnown ? [...new Set(changes.flatMap(({ value }) => value.placeIds ?? []))] : undefined,
  };
}
