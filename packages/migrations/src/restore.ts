import type { Platform } from '@sojourn/platform';
import type { Vault } from '@sojourn/runtime/vault';
import { EVERYONE } from '@sojourn/store';
import { finishPendingWork } from './finish-work.ts';
import { loadOldRows, type OldRowSource } from './load.ts';
import { pendingWork } from './pending-work.ts';

/** Fills an empty database from the rows of a format 1 backup. There is no vault where its secret is lost. */
export async function restoreOldRows(
  platform: Platform,
  source: OldRowSource,
  vault: Vault | undefined,
): Promise<void> {
  const { database } = platform;
  await database.prepare([pendingWork]);
  // An interrupted restore leaves some.
  await database.removeWhere(pendingWork, EVERYONE);
  await loadOldRows(database, source, { vault });
  await finishPendingWork(platform);
}
