import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE } from '@sojourn/core/time';
import type { Clock } from '@sojourn/runtime/clock';
import { NotFoundError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import { type Store, SYSTEM } from '@sojourn/store';
import { type CatalogueLoad, catalogueLoads, catalogueTiles, tileRange } from './tables.ts';

/** A load reports each second, except while it sorts. One that is silent for this long has lost its process. */
const INTERRUPTED_AFTER_MS = 5 * MINUTE;
const INTERRUPTED = 'The load was interrupted, and added nothing. Load the file again.';
/** Few enough that a commit holds up a check-in for a few milliseconds only. */
export const TILES_A_COMMIT = 200;

export interface CatalogueContext {
  store: Store;
  clock: Clock;
}

function isAbandoned({ status, updatedAt }: CatalogueLoad, now: number): boolean {
  return status === 'loading' && now - updatedAt > INTERRUPTED_AFTER_MS;
}

/** Runs one of many commits, and then leaves the store to other writers for as long as that took. */
export async function paced(commit: () => Promise<unknown>): Promise<void> {
  const startedAt = performance.now();
  await commit();
  await sleep(performance.now() - startedAt);
}

export async function addLoad({ store, clock }: CatalogueContext, name: string): Promise<CatalogueLoad> {
  const now = clock.now();
  const nothing = { share: 0, venues: 0, tiles: 0, skipped: [], replaced: [] };
  // The id is short, as each tile's starts with it.
  const id = newId().slice(0, 10);
  const load: CatalogueLoad = { id, name, status: 'loading', startedAt: now, updatedAt: now, ...nothing };
  await store.insert(catalogueLoads, SYSTEM, id, load);
  return load;
}

/** The newest first. */
export async function listLoads({ store, clock }: CatalogueContext): Promise<CatalogueLoad[]> {
  const loads = (await store.all(catalogueLoads, SYSTEM)).filter(({ status }) => status !== 'removed');
  return loads
    .map((load): CatalogueLoad => (isAbandoned(load, clock.now()) ? failed(load, INTERRUPTED) : load))
    .sort((a, b) => b.startedAt - a.startedAt);
}

function failed(load: CatalogueLoad, problem: string): CatalogueLoad {
  return { ...load, status: 'failed', problem };
}

/** Does nothing to a load that has ended. */
export async function failLoad(store: Store, id: string, problem = INTERRUPTED): Promise<void> {
  await store.update(catalogueLoads, SYSTEM, id, (load) =>
    load?.status === 'loading' ? failed(load, problem) : undefined,
  );
}

/** Takes a load out of the catalogue at once, or stops it. `sweepCatalogue` frees its space. */
export async function removeLoad(store: Store, id: string): Promise<void> {
  await store.update(catalogueLoads, SYSTEM, id, (load) => {
    if (!load || load.status === 'removed') throw new NotFoundError('file in the catalogue');
    return { ...load, status: 'removed' as const };
  });
}

/** Removes some of what failed, abandoned and removed loads have left, and says whether there may be more. */
export async function sweepCatalogue(store: Store, now: number): Promise<boolean> {
  const load = (await store.all(catalogueLoads, SYSTEM)).find(
    (one) => one.status === 'removed' || (one.status === 'failed' && one.tiles > 0) || isAbandoned(one, now),
  );
  if (load?.status === 'loading') await failLoad(store, load.id);
  else if (load) {
    const tiles = Math.max(0, load.tiles - TILES_A_COMMIT);
    await paced(() => store.removeWhere(catalogueTiles, SYSTEM, tileRange(load.id, tiles, load.tiles)));
    await store.update(catalogueLoads, SYSTEM, load.id, (current) => {
      if (!current || current.tiles < tiles) return undefined;
      return tiles === 0 && current.status === 'removed' ? null : { ...current, tiles };
    });
  }
  return load !== undefined;
}
