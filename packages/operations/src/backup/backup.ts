import { countAccounts, type User, users } from '@sojourn/accounts';
import type { PolledSource } from '@sojourn/devices';
import { polledSources } from '@sojourn/devices';
import type { Platform } from '@sojourn/platform';
import { groupBy } from '@sojourn/runtime/collections';
import { rethrowOutage } from '@sojourn/runtime/errors';
import type { AnyTable, Reader, Row } from '@sojourn/store';
import { EVERYONE, keyText, owners, STORE_FORMAT, type Store, SYSTEM } from '@sojourn/store';
import type { DeadLetter, JournalEntry, QueuedInput, Track } from '@sojourn/tracking';
import {
  catchUp,
  deadLetters,
  forgetLog,
  maskedInputs,
  maskedLetter,
  readEntries,
  takeEntries,
  tracks,
} from '@sojourn/tracking';
import { installation } from '../schema.ts';
import { settleFingerprint } from '../secret/fingerprint.ts';
import { FILE_FORMAT, type Line, writeBackupFile } from './file.ts';
import { secureQueuedInputs } from './queued.ts';

export interface BackupSummary {
  users: number;
  rows: number;
  /** Queued messages that the processor was too far behind to finish. */
  messagesLeftOut: number;
}

/** A poll's cursor must never be ahead of the fixes in the backup, so these are read before the queue is. */
async function readSources(store: Store): Promise<Map<string, PolledSource>> {
  const sources = new Map<string, PolledSource>();
  for await (const rows of store.pages(polledSources, EVERYONE))
    for (const row of rows) sources.set(keyText(row), row.value);
  return sources;
}

/**
 * Makes a track stand alone, in place, as a backup holds neither the journal nor the replay log. Gives the entries that
 * are left for the processor to decide after a restore.
 */
async function detachTrack(snapshot: Reader, track: Track, entries: JournalEntry[] = []): Promise<QueuedInput[]> {
  // One user's damaged place must not fail everyone's backup.
  await catchUp(snapshot, track, entries).catch(rethrowOutage);
  const inputs = takeEntries(track, entries);
  track.appliedSequence = undefined;
  forgetLog(track);
  return inputs;
}

/** Writes everything durable to one file, from one snapshot. It only reads, so it works while the services run. */
export async function backUp(platform: Platform, path: string, signal?: AbortSignal): Promise<BackupSummary> {
  const { config, database } = platform;
  const summary = { users: 0, rows: 0, messagesLeftOut: 0 };
  const sources = await readSources(database);
  /** An account that is being deleted has lost its entry here, and may still have rows. */
  const liveOwners = new Set([SYSTEM]);

  async function valueToKeep(table: AnyTable, row: Row<unknown>): Promise<unknown> {
    if (table === owners) liveOwners.add(row.id);
    // A deleted group's people go after it, and nothing would lead to them in a restored copy.
    const groupId = table === users && (row.value as User).person?.groupId;
    if (groupId && !liveOwners.has(groupId)) liveOwners.delete(row.owner);
    if (!liveOwners.has(row.owner)) return undefined;
    if (table === polledSources) return sources.get(keyText(row));
    // Dead letters are queued fixes too, and may have been set aside unmasked.
    return table === deadLetters ? maskedLetter(database, row.owner, row.value as DeadLetter) : row.value;
  }

  async function* rowLines(snapshot: Reader): AsyncGenerator<Line> {
    summary.users = await countAccounts(snapshot);
    const journal = groupBy(await readEntries(snapshot), ([userId]) => userId);
    for (const table of database.tables.filter((one) => !one.transient && one !== installation)) {
      for await (const page of snapshot.pages(table, EVERYONE)) {
        if (table === tracks) {
          const leftOver = page.map(({ owner, value }) => detachTrack(snapshot, value as Track, journal.get(owner)));
          const { inputs, leftOut } = await maskedInputs(snapshot, (await Promise.all(leftOver)).flat());
          summary.messagesLeftOut += leftOut;
          if (inputs.length > 0) yield { kind: 'inputs', inputs };
        }
        const all = page.map(async (row) => ({ owner: row.owner, id: row.id, value: await valueToKeep(table, row) }));
        const rows = (await Promise.all(all)).filter(({ value }) => value !== undefined);
        summary.rows += rows.length;
        yield { kind: 'rows', table: table.name, rows };
      }
    }
  }

  async function* lines(): AsyncGenerator<Line> {
    const fingerprint = await settleFingerprint(config, database);
    yield {
      kind: 'sojourn-backup',
      fileFormat: FILE_FORMAT,
      dataFormat: STORE_FORMAT,
      createdAt: platform.clock.now(),
      fingerprint,
    };
    summary.messagesLeftOut = yield* secureQueuedInputs(platform);
    const snapshot = await database.snapshot();
    try {
      yield* rowLines(snapshot);
    } finally {
      await snapshot.close();
    }
  }

  await writeBackupFile(path, lines(), signal);
  return summary;
}
