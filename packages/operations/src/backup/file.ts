import { createReadStream, createWriteStream } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline as pipe } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { InputError, messageOf } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import type { Key } from '@sojourn/store';
import type { QueuedInput } from '@sojourn/tracking';

/** Of the lines below. The data in them has a format of its own. */
export const FILE_FORMAT = 1;
/** Tells a backup from any other file before a whole line of that is read. */
const OPENING = '{"kind":"sojourn-backup"';
const LINE_CHARACTERS = 1024 * 1024;

export interface Header {
  kind: 'sojourn-backup';
  fileFormat: number;
  dataFormat: number;
  createdAt: number;
  /** Of the secret, which is not in the backup. */
  fingerprint: string;
}

export type BackupRow = Key & { value: unknown };

/** A backup is gzipped JSON Lines: a header, then rows and queued inputs, then an end. */
export type Line =
  | Header
  | { kind: 'rows'; table: string; rows: BackupRow[] }
  | { kind: 'inputs'; inputs: QueuedInput[] }
  | { kind: 'end' };

function textOf(line: Line): string {
  const text = JSON.stringify(line);
  if (line.kind !== 'rows' || line.rows.length < 2 || text.length <= LINE_CHARACTERS) return `${text}\n`;
  const half = line.rows.length >> 1;
  return textOf({ ...line, rows: line.rows.slice(0, half) }) + textOf({ ...line, rows: line.rows.slice(half) });
}

/** The file appears whole or not at all, and only its owner can read it. */
export async function writeBackupFile(path: string, lines: AsyncIterable<Line>, signal?: AbortSignal): Promise<void> {
  const draft = `${path}.${newId()}.partial`;
  async function* texts(): AsyncGenerator<string> {
    for await (const line of lines) yield textOf(line);
    yield textOf({ kind: 'end' });
  }
  try {
    await pipeline(texts, createGzip(), createWriteStream(draft, { flags: 'wx', mode: 0o600, flush: true }), {
      signal,
    });
    await rename(draft, path);
    const folder = await open(dirname(path));
    await folder.sync().finally(() => folder.close());
  } catch (cause) {
    await rm(draft, { force: true });
    if (signal?.aborted) throw new InputError('The backup was stopped, and nothing was written.');
    if (!(cause as NodeJS.ErrnoException).syscall) throw cause;
    throw new InputError(`${path} cannot be written: ${messageOf(cause)}.`, { cause });
  }
}

async function* textLines(path: string): AsyncGenerator<string> {
  let rest = '';
  let isFirst = true;
  // A fault anywhere in the pipeline also ends the loop.
  for await (const text of pipe(createReadStream(path), createGunzip(), () => {}).setEncoding('utf8')) {
    if (isFirst && !text.startsWith(OPENING.slice(0, text.length))) throw new InputError('it has no header');
    isFirst = false;
    const [head, ...others]: string[] = text.split('\n');
    rest += head;
    for (const next of others) {
      yield rest;
      rest = next;
    }
  }
}

/** Throws, at the latest after the last line, where the file is cut short or any byte of it is wrong. */
export async function* readBackupFile(path: string): AsyncGenerator<Line> {
  try {
    let line: Line | undefined;
    for await (const text of textLines(path)) {
      line = JSON.parse(text) as Line;
      yield line;
    }
    if (line?.kind !== 'end') throw new InputError('it has no end');
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).syscall) throw new InputError(`${path} cannot be read: ${messageOf(cause)}.`);
    // JSON.parse quotes the text that it failed on.
    const reason = cause instanceof SyntaxError ? 'a line is not JSON' : messageOf(cause);
    throw new InputError(`${path} is not a whole Sojourn backup (${reason}).`);
  }
}
