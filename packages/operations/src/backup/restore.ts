import { countAccounts } from '@sojourn/accounts';
import { afterRestore, deliveries, markRestored } from '@sojourn/delivery';
import { noteRestoredSharing } from '@sojourn/households';
import type { OldRowSource } from '@sojourn/migrations';
import { migrate, restoreOldRows } from '@sojourn/migrations';
import type { Platform } from '@sojourn/platform';
import { createPlatform, refuseWhileRunning } from '@sojourn/platform';
import type { Queue } from '@sojourn/queue';
import { openQueue } from '@sojourn/queue';
import { systemClock } from '@sojourn/runtime/clock';
import type { Config } from '@sojourn/runtime/config';
import { ConflictError, InputError } from '@sojourn/runtime/errors';
import { allFinished } from '@sojourn/runtime/promises';
import { makeDataFolder } from '@sojourn/runtime/secret-file';
import type { Database, Store } from '@sojourn/store';
import { EVERYONE, openDatabase, type Row, STORE_FORMAT, SYSTEM, type Table } from '@sojourn/store';
import { deadLetters, messagesByPartition, partitionOf, tracks } from '@sojourn/tracking';
import { ALL_TABLES, installation, RESTORING } from '../schema.ts';
import { findVault, readFingerprint, requireVault, writeFingerprint } from '../secret/fingerprint.ts';
import { checkBackup, refuseOtherSecret } from './checks.ts';
import { type Header, type Line, readBackupFile } from './file.ts';

export interface RestoreSummary {
  backedUpAt: number;
  users: number;
  rows: number;
  /** Unfinished deliveries, now held as unknown. */
  deliveriesHeld: number;
}

function refuseOccupied({ fingerprint, hasUsers }: { fingerprint: string | undefined; hasUsers: boolean }): undefined {
  if (!hasUsers || fingerprint === RESTORING) return;
  throw new ConflictError('This installation already has users. Restore into an empty data folder or database.');
}

/** Even an installation with no users may be in an older format. */
function openTarget(config: Config): Promise<Database> {
  makeDataFolder(config);
  return openDatabase(config.backend, ALL_TABLES, (database) => migrate(config, database, { unlock: refuseOccupied }));
}

async function refuseInUse(store: Store): Promise<void> {
  await refuseWhileRunning(store, systemClock.now());
  refuseOccupied({ fingerprint: await readFingerprint(store), hasUsers: (await countAccounts(store)) > 0 });
}

/** `change` gives the new value, or the same value to leave the row. Says how many changed. */
async function rewrite<T, D extends string>(
  store: Store,
  table: Table<T, D>,
  change: (row: Row<T>) => T,
): Promise<number> {
  let changed = 0;
  for await (const rows of store.pages(table, EVERYONE)) {
    const writes = rows.flatMap((row) => {
      const value = change(row);
      return value === row.value ? [] : [store.replace(table, row, value)];
    });
    changed += (await allFinished(writes)).length;
  }
  return changed;
}

async function loadRows(database: Database, { table: name, rows }: Line & { kind: 'rows' }): Promise<void> {
  const table = database.tables.find((one) => one.name === name);
  if (!table) throw new InputError(`This backup has a table that this Sojourn does not know: ${name}.`);
  await database.transaction(async (transaction) => {
    for (const { owner, id, value } of rows) await transaction.put(table, owner, id, value);
  });
}

/** Gives the number of rows in the backup. */
async function load(platform: Platform, path: string, { dataFormat, fingerprint }: Header): Promise<number> {
  const { config, database, queue } = platform;
  let rows = 0;
  for await (const line of readBackupFile(path)) {
    if (line.kind === 'inputs') await queue.publish('inputs', messagesByPartition(line.inputs, queue.partitions));
    if (line.kind !== 'rows') continue;
    if (dataFormat === STORE_FORMAT) await loadRows(database, line);
    rows += line.rows.length;
  }
  const source: OldRowSource = async function* (isWanted) {
    for await (const line of readBackupFile(path))
      if (line.kind === 'rows' && isWanted(line.table)) yield line.rows.map((row) => ({ ...row, table: line.table }));
  };
  if (dataFormat < STORE_FORMAT) await restoreOldRows(platform, source, findVault(config, fingerprint));
  return rows;
}

/** The queue here may have another number of partitions. */
async function repartition(store: Store, { partitions }: Queue): Promise<void> {
  await rewrite(store, tracks, ({ owner, value }) => ({ ...value, partition: partitionOf(owner, partitions) }));
  await rewrite(store, deadLetters, ({ owner, value }) => {
    if (value.queue !== 'inputs') return value;
    return { ...value, partition: owner === SYSTEM ? value.partition % partitions : partitionOf(owner, partitions) };
  });
}

/** Fills an empty installation from a backup. After an interruption it can simply be run again. */
export async function restore(config: Config, path: string, { withoutSecret = false } = {}): Promise<RestoreSummary> {
  const header = await checkBackup(path, (found) => {
    if (!withoutSecret) refuseOtherSecret(config, found);
  });
  const store = await openTarget(config);
  let queue: Queue | undefined;
  try {
    // First, so that a refusal leaves no new queue behind, which this store might not fit.
    await refuseInUse(store);
    queue = await openQueue(config);
    const platform = createPlatform(config, store, queue, () => requireVault(config, header.fingerprint));
    await writeFingerprint(store, RESTORING);
    // An earlier try leaves rows, and even an empty installation has its link for making the first administrator.
    for (const table of store.tables) if (table !== installation) await store.removeWhere(table, EVERYONE);
    const rows = await load(platform, path, header);
    await repartition(store, queue);
    const deliveriesHeld = await rewrite(store, deliveries, ({ value }) => afterRestore(value));
    await noteRestoredSharing(platform, header.createdAt);
    await markRestored(store, platform.clock.now());
    await writeFingerprint(store, header.fingerprint);
    return { backedUpAt: header.createdAt, users: await countAccounts(store), rows, deliveriesHeld };
  } finally {
    await Promise.all([store.close(), queue?.close()]);
  }
}
