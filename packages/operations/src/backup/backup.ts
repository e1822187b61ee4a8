import { users } from '@sojourn/accounts/users/tables';
import { polledSources } from '@sojourn/devices/polling/tables';
import { visits } from '@sojourn/journal/tables';
import { formatVersion } from '@sojourn/store/format';
import type { AnyTable } from '@sojourn/store/table';
import { maskedLetter } from '@sojourn/tracking/history/visible';
import { heldFixes, tracks } from '@sojourn/tracking/tables';
import type { Platform } from '../open.ts';
import { installation, schema } from '../schema.ts';
import { settleFingerprint } from '../secret/fingerprint.ts';
import { deadLetters } from '../tables.ts';
import { Cut } from './cut.ts';
import { type BackupRow, FILE_FORMAT, type Line, writeBackupFile } from './file.ts';
import { secureQueuedInputs } from './queued.ts';

export interface BackupSummary {
  users: number;
  rows: number;
  /** Queued messages that the processor was too far behind to finish. */
  messagesLeftOut: number;
}

/** A poll's cursor is read before the fixes behind it are secured, so that it is never ahead of them. */
const BEFORE_THE_QUEUE: AnyTable[] = [users, polledSources];
/** In the order in which a fix moves through them, so that none slips past. */
const AFTER_THE_QUEUE: AnyTable[] = [heldFixes, tracks, visits];

async function noteErasures({ store }: Platform, cut: Cut): Promise<void> {
  if ((await store.count(heldFixes)) === 0) return;
  for await (const page of store.scan(tracks)) for (const { owner, value } of page) cut.noteErasures(owner, value);
}

/** Dead letters are queued fixes too, and may have been set aside unmasked. */
async function* pagesOf({ store }: Platform, table: AnyTable): AsyncGenerator<BackupRow[]> {
  if (table !== deadLetters) return yield* store.scan(table);
  for await (const page of store.scan(deadLetters)) {
    yield Promise.all(page.map(async (row) => ({ ...row, value: await maskedLetter(store, row.owner, row.value) })));
  }
}

/** Writes everything durable to one file. It only reads, so it works while the services run. */
export async function backUp(platform: Platform, path: string, signal?: AbortSignal): Promise<BackupSummary> {
  const cut = new Cut();
  const summary = { rows: 0, messagesLeftOut: 0 };

  async function* linesOf(tables: AnyTable[]): AsyncGenerator<Line> {
    for (const table of tables) {
      for await (const page of pagesOf(platform, table)) {
        const rows = page
          .map((row) => ({ owner: row.owner, id: row.id, value: cut.valueOf(table, row) }))
          .filter(({ value }) => value !== undefined);
        summary.rows += rows.length;
        yield { kind: 'rows', table: table.name, rows };
      }
    }
  }

  async function* lines(): AsyncGenerator<Line> {
    const formats = { fileFormat: FILE_FORMAT, dataFormat: formatVersion(schema) };
    const fingerprint = await settleFingerprint(platform.config, platform.store);
    yield { kind: 'sojourn-backup', ...formats, createdAt: Date.now(), fingerprint };
    yield* linesOf(BEFORE_THE_QUEUE);
    summary.messagesLeftOut = yield* secureQueuedInputs(platform, cut);
    await noteErasures(platform, cut);
    yield* linesOf(AFTER_THE_QUEUE);
    const done = [installation, ...BEFORE_THE_QUEUE, ...AFTER_THE_QUEUE];
    yield* linesOf(schema.tables.filter((table) => !table.transient && !done.includes(table)));
  }

  await writeBackupFile(path, lines(), signal);
  return { users: cut.users, ...summary };
}
