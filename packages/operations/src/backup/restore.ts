import { users } from '@sojourn/accounts/users/tables';
import { afterRestore, markRestored } from '@sojourn/delivery/controls';
import { deliveries } from '@sojourn/delivery/tables';
import { refuseWhileRunning } from '@sojourn/platform/workers/presence';
import { openQueue } from '@sojourn/queue/open';
import type { Queue } from '@sojourn/queue/port';
import { systemClock } from '@sojourn/runtime/clock';
import type { Config } from '@sojourn/runtime/config';
import { ConflictError, InputError } from '@sojourn/runtime/errors';
import { allFinished } from '@sojourn/runtime/promises';
import { makeDataFolder } from '@sojourn/runtime/secret-file';
import type { Database } from '@sojourn/store/database';
import { openDatabase } from '@sojourn/store/open';
import { EVERYONE } from '@sojourn/store/query';
import type { Store } from '@sojourn/store/store';
import { type Row, SYSTEM, type Table } from '@sojourn/store/table';
import { deadLetters } from '@sojourn/tracking/dead-letters/tables';
import { messagesByPartition, partitionOf } from '@sojourn/tracking/partitions';
import { tracks } from '@sojourn/tracking/tables';
import { ALL_TABLES, installation, RESTORING } from '../schema.ts';
import { readFingerprint, writeFingerprint } from '../secret/fingerprint.ts';
import { checkBackup, refuseOtherSecret } from './checks.ts';
import { readBackupFile } from './file.ts';

export interface RestoreSummary {
  backedUpAt: number;
  users: number;
  rows: number;
  /** Unfinished deliveries, now held as unknown. */
  deliveriesHeld: number;
}

async function claimInstallation(store: Store): Promise<void> {
  await refuseWhileRunning(store, systemClock.now());
  const wasInterrupted = (await readFingerprint(store)) === RESTORING;
  if (!wasInterrupted && (await store.count(users, EVERYONE)) > 0) {
    throw new ConflictError('This installation already has users. Restore into an empty data folder or database.');
  }
  await writeFingerprint(store, RESTORING);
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

async function load(database: Database, queue: Queue, path: string): Promise<number> {
  let rows = 0;
  for await (const line of readBackupFile(path)) {
    if (line.kind === 'inputs') await queue.publish('inputs', messagesByPartition(line.inputs, queue.partitions));
    if (line.kind !== 'rows') continue;
    const table = database.tables.find(({ name }) => name === line.table);
    if (!table) throw new InputError(`This backup has a table that this Sojourn does not know: ${line.table}.`);
    await database.transaction(async (transaction) => {
      for (const { owner, id, value } of line.rows) await transaction.put(table, owner, id, value);
    });
    rows += line.rows.length;
  }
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
  const { createdAt, fingerprint } = await checkBackup(path, (header) => {
    if (!withoutSecret) refuseOtherSecret(config, header);
  });
  makeDataFolder(config);
  const store = await openDatabase(config.backend, ALL_TABLES);
  let queue: Queue | undefined;
  try {
    queue = await openQueue(config);
    await claimInstallation(store);
    // An earlier try leaves rows, and even an empty installation has its link for making the first administrator.
    for (const table of store.tables) if (table !== installation) await store.removeWhere(table, EVERYONE);
    const rows = await load(store, queue, path);
    await repartition(store, queue);
    const deliveriesHeld = await rewrite(store, deliveries, ({ value }) => afterRestore(value));
    await markRestored(store, Date.now());
    await writeFingerprint(store, fingerprint);
    return { backedUpAt: createdAt, users: await store.count(users, EVERYONE), rows, deliveriesHeld };
  } finally {
    await Promise.all([store.close(), queue?.close()]);
  }
}
