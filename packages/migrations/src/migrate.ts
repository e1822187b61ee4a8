import type { Platform, Presence } from '@sojourn/platform';
import { createPlatform } from '@sojourn/platform';
import { openQueue } from '@sojourn/queue';
import type { Config } from '@sojourn/runtime/config';
import type { Log } from '@sojourn/runtime/log';
import type { Vault } from '@sojourn/runtime/vault';
import type { Database } from '@sojourn/store';
import { prepareTables, readFormatVersion } from '@sojourn/store';
import { OLD_TABLES } from './convert.ts';
import { finishPendingWork } from './finish-work.ts';
import { type Lease, readState, takeLease } from './lease.ts';
import { loadOldRows } from './load.ts';
import { refuseWhileOldProcessesRun } from './old-processes.ts';
import { type OldRecord, type OldStore, openOldStore } from './old-store.ts';
import { pendingWork } from './pending-work.ts';
import { type Progress, progressPrinter } from './progress.ts';
import type { OldRow } from './rows.ts';

/** Keeps a transaction small where rows are large, as with outlines. */
const BATCH_CHARACTERS = 1024 * 1024;

export interface MigrationOptions {
  /** Gives the vault for the data's secret, or undefined to go on without it. It throws to refuse the migration. */
  unlock(found: { fingerprint: string | undefined; hasUsers: boolean }): Vault | undefined;
  onProgress?(progress: Progress): void;
}

interface Migration {
  platform: Platform;
  old: OldStore;
  lease: Lease;
  vault: Vault | undefined;
  report(progress: Progress): void;
}

function refuseVault(): never {
  throw new Error('The secret is lost.');
}

async function valuesOf<T>(old: OldStore, table: string): Promise<T[]> {
  const values: T[] = [];
  for await (const page of old.pages(table)) values.push(...page.map(({ body }) => JSON.parse(body)));
  return values;
}

/** A row that is not JSON was unreadable before too, and must not keep everyone else's data shut. */
function* batchesOf(table: string, page: OldRecord[], log: Log): Generator<OldRow[]> {
  let [batch, characters] = [[] as OldRow[], 0];
  for (const { owner, id, body } of page) {
    try {
      batch.push({ table, owner, id, value: JSON.parse(body) });
    } catch {
      log.error({ table, owner, id }, 'A damaged row was left out of the migration');
    }
    characters += body.length;
    if (characters < BATCH_CHARACTERS) continue;
    yield batch;
    [batch, characters] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

async function convertRows({ platform: { database, log }, old, lease, vault, report }: Migration): Promise<void> {
  await old.setAside();
  // Indexes come afterwards: that is faster, and on MongoDB the old documents would break the unique ones.
  await database.prepare([...database.tables, pendingWork].map((table) => ({ ...table, indexes: [] })));
  const total = (await Promise.all(OLD_TABLES.map(old.count))).reduce((sum, count) => sum + count, 1);
  let done = 0;
  const advance = (rows: number): void => {
    done += rows;
    report({ step: 'converting rows', share: Math.min(1, done / total) });
  };
  async function* source(isWanted: (table: string) => boolean): AsyncGenerator<OldRow[]> {
    for (const table of OLD_TABLES.filter(isWanted)) {
      for await (const page of old.pages(table)) {
        yield* batchesOf(table, page, log);
        if (page.length > 0) advance(page.length);
      }
    }
  }
  await loadOldRows(database, source, { vault, guard: lease.check });
  for await (const rows of old.convertInPlace?.() ?? []) advance(rows);
  await lease.markLoaded();
}

/** Every step is safe to repeat, so the next process simply starts again after a crash. */
async function runSteps(migration: Migration): Promise<void> {
  const { platform, old, lease, report } = migration;
  const { database, queue } = platform;
  const steps: [string, () => Promise<unknown>][] = [
    ['converting rows', async () => lease.state.isLoaded || convertRows(migration)],
    ['removing the old rows', () => old.drop(OLD_TABLES)],
    ['building indexes', () => database.prepare([...database.tables, pendingWork])],
    ['finishing work in flight', () => finishPendingWork(platform).then(() => old.drop([pendingWork.name]))],
    ['dropping the old replay log', () => queue.log.purge()],
  ];
  for (const [step, run] of steps) {
    await lease.check(database);
    report({ step });
    await run();
  }
  await prepareTables(database);
  database.shredRemoved();
  report({ step: 'done' });
}

/** The fingerprint's own row moves during the migration, so its state holds a copy. */
async function readFingerprint(database: Database, old: OldStore): Promise<string | undefined> {
  const found = await valuesOf<{ fingerprint: string }>(old, 'installation').catch(unlessBegun(database));
  return ((await readState(database)) ?? found[0])?.fingerprint;
}

/** Another process may begin at any moment, and move a table while this one is reading it. */
function unlessBegun(database: Database): (error: unknown) => Promise<never[]> {
  return async (error) => ((await hasBegun(database)) ? [] : Promise.reject(error));
}

async function hasBegun(database: Database): Promise<boolean> {
  return (await readState(database)) !== undefined || (await readFormatVersion(database)) !== 1;
}

async function migrateFrom(
  old: OldStore,
  config: Config,
  database: Database,
  options: MigrationOptions,
): Promise<void> {
  const report = options.onProgress ?? progressPrinter();
  const fingerprint = await readFingerprint(database, old);
  if ((await readFormatVersion(database)) !== 1) return;
  const hasUsers = (await hasBegun(database)) || (await old.count('users')) > 0;
  const vault = options.unlock({ fingerprint, hasUsers });
  const platform = createPlatform(config, database, await openQueue(config), () => vault ?? refuseVault());
  try {
    const presences = async (): Promise<Presence[]> =>
      (await hasBegun(database)) ? [] : valuesOf<Presence>(old, 'presences').catch(unlessBegun(database));
    await refuseWhileOldProcessesRun(presences, {
      now: platform.clock.now(),
      onWait: () => report({ step: 'making sure that the old processes have stopped' }),
    });
    const waiting = { log: platform.log, onWait: () => report({ step: 'waiting for the process that began it' }) };
    for (;;) {
      const lease = await takeLease(database, { fingerprint, isSecretLost: !vault }, waiting);
      if (!lease) return;
      try {
        return await runSteps({ platform, old, lease, report, vault: lease.state.isSecretLost ? undefined : vault });
      } catch (error) {
        // Whatever fails after another process has taken over is that one's to do.
        if (await lease.isHeld(database)) throw error;
      } finally {
        await lease.release();
      }
    }
  } finally {
    await platform.queue.close();
  }
}

/**
 * Brings format 1 data to format 2 in place, or waits for the process that is doing so. From the first change on, the
 * data is marked as format 2, which older releases refuse.
 */
export async function migrate(config: Config, database: Database, options: MigrationOptions): Promise<void> {
  const old = await openOldStore(
    config.backend,
    database.tables.map(({ name }) => name),
  );
  await migrateFrom(old, config, database, options).finally(() => old.close());
}
