import { users } from '@sojourn/accounts/users/tables';
import { afterRestore, markRestored } from '@sojourn/delivery/controls';
import { deliveries } from '@sojourn/delivery/tables';
import { refuseWhileRunning } from '@sojourn/platform/workers/presence';
import { openQueue } from '@sojourn/queue/open';
import type { Queue } from '@sojourn/queue/port';
import type { Config } from '@sojourn/runtime/config';
import { ConflictError } from '@sojourn/runtime/errors';
import { makeDataFolder } from '@sojourn/runtime/secret-file';
import type { Schema } from '@sojourn/store/format';
import { openStore } from '@sojourn/store/open';
import type { Store } from '@sojourn/store/store';
import { type Row, SYSTEM, type Table } from '@sojourn/store/table';
import { heldRows } from '@sojourn/tracking/held';
import { messagesByPartition, partitionOf } from '@sojourn/tracking/partitions';
import { type HeldFix, heldFixes, tracks } from '@sojourn/tracking/tables';
import { schema as currentSchema, installation, RESTORING } from '../schema.ts';
import { readFingerprint, writeFingerprint } from '../secret/fingerprint.ts';
import { deadLetters } from '../tables.ts';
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
  await refuseWhileRunning(store);
  const wasInterrupted = (await readFingerprint(store)) === RESTORING;
  if (!wasInterrupted && (await store.count(users)) > 0) {
    throw new ConflictError('This installation already has users. Restore into an empty data folder or database.');
  }
  await writeFingerprint(store, RESTORING);
}

/** `change` gives the new value, null to remove the row, or the same value to leave it. Says how many changed. */
async function rewrite<T>(store: Store, table: Table<T>, change: (row: Row<T>) => T | null): Promise<number> {
  let changed = 0;
  for await (const rows of store.scan(table)) {
    const changes = rows.flatMap((row) => {
      const value = change(row);
      return value === row.value ? [] : [{ owner: row.owner, id: row.id, expect: 'any' as const, value }];
    });
    changed += (await store.write(table, changes)).length;
  }
  return changed;
}

async function load(store: Store, queue: Queue, schema: Schema, path: string): Promise<number> {
  const tables = new Map(schema.tables.map((table) => [table.name, table]));
  let rows = 0;
  for await (const line of readBackupFile(path)) {
    if (line.kind === 'inputs') await queue.publish('inputs', messagesByPartition(line.inputs, queue.partitions));
    if (line.kind !== 'rows') continue;
    // An older backup can hold a table that only a migration still reads.
    const table = tables.get(line.table) ?? { name: line.table };
    if (!tables.has(table.name)) await store.prepare([table]);
    tables.set(table.name, table);
    // Their ids name a partition, and the queue here may have others.
    const changes =
      table === heldFixes
        ? heldRows(
            line.rows.flatMap(({ value }) => value as HeldFix[]),
            queue.partitions,
          )
        : line.rows.map((row) => ({ ...row, expect: 'any' as const }));
    await store.write(table, changes);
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
export async function restore(
  config: Config,
  path: string,
  { schema = currentSchema, withoutSecret = false } = {},
): Promise<RestoreSummary> {
  const { createdAt, dataFormat, fingerprint } = await checkBackup(path, schema, (header) => {
    if (!withoutSecret) refuseOtherSecret(config, header);
  });
  makeDataFolder(config);
  const store = await openStore(config.backend, schema);
  let queue: Queue | undefined;
  try {
    queue = await openQueue(config);
    await claimInstallation(store);
    // An earlier try leaves rows, and even an empty installation has its link for making the first administrator.
    for (const table of schema.tables) if (table !== installation) await rewrite(store, table, () => null);
    const rows = await load(store, queue, schema, path);
    for (const migrate of schema.migrations.slice(dataFormat - 1)) await migrate(store);
    await repartition(store, queue);
    const deliveriesHeld = await rewrite(store, deliveries, ({ value }) => afterRestore(value));
    await markRestored(store, Date.now());
    await writeFingerprint(store, fingerprint);
    return { backedUpAt: createdAt, users: await store.count(users), rows, deliveriesHeld };
  } finally {
    await Promise.all([store.close(), queue?.close()]);
  }
}
