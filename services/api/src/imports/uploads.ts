import { type FileHandle, open, unlink } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MINUTE } from '@sojourn/core/time';
import type { FileToImport } from '@sojourn/journal';
import type { Platform } from '@sojourn/platform';
import { acquire } from '@sojourn/runtime/acquire';
import { ConflictError, InputError, UnavailableError } from '@sojourn/runtime/errors';
import { memoize } from '@sojourn/runtime/memoize';
import { readSettings, wholeNumberSetting } from '@sojourn/runtime/settings';
import { newId } from '@sojourn/runtime/tokens';
import type { FileKind } from '@sojourn/sources/files/read';
import pLimit, { type LimitFunction } from 'p-limit';
import type { z } from 'zod';
import type { Api } from '../http/api.ts';
import { HttpError } from '../http/errors.ts';
import { readOnThread } from './reading.ts';
import type { fileQuery } from './schemas.ts';

const SETTINGS = {
  SOJOURN_IMPORT_MAX_MB: wholeNumberSetting(1, 16_384).default(4096),
  SOJOURN_IMPORTS_AT_ONCE: wholeNumberSetting(1, 100).default(3),
};
const MB = 1024 * 1024;
const LONGEST_STALL_MS = MINUTE;
const BUSY = 'Other files are being read. Try again shortly.';
export const ONE_AT_A_TIME = 'Your last file is still being read. Wait for it to finish.';

export interface UploadRequest {
  raw: IncomingMessage;
  user: { id: string };
  query: z.infer<typeof fileQuery>;
}

export interface Upload extends FileToImport {
  /** Closes the file, and lets the user upload another. */
  release(): Promise<void>;
}

/** Leaves the bodies of these routes unread, whatever type they claim: a browser gives a file's own. */
export function takeRawBodies(api: Api): void {
  api.removeAllContentTypeParsers();
  api.addContentTypeParser('*', (_request, _body, done) => done(null));
}

/** The file is unlinked at once, so nobody else can open it and not even a crash leaves it behind. */
async function openUnlinked(): Promise<FileHandle> {
  const path = join(tmpdir(), `sojourn-${newId()}`);
  const file = await open(path, 'wx+', 0o600);
  await unlink(path);
  return file;
}

/** A file that is arriving, or waiting to be read, or being read. */
interface PendingFile {
  body: IncomingMessage;
  bytes: number;
  isComplete: boolean;
}

/** One process's uploads. A file takes a reader slot only once it is complete, so a slow sender blocks nobody. */
class Uploads {
  readonly maxBytes: number;
  readonly #readers: LimitFunction;
  /** By user and kind. */
  readonly #pending = new Map<string, PendingFile>();

  constructor(maxBytes: number, atOnce: number) {
    this.maxBytes = maxBytes;
    this.#readers = pLimit(atOnce);
  }

  async receive({ raw, user, query: { name, ...options } }: UploadRequest, kind: FileKind): Promise<Upload> {
    const { source, release } = await this.receiveFile(raw, `${user.id} ${kind}`);
    const read: Upload['read'] = (chosen) => readOnThread(source, chosen, name);
    return { read, name, options: { ...options, kind, asFields: true }, release };
  }

  /** Takes one file at a time for each `key`. */
  async receiveFile(raw: IncomingMessage, key: string): Promise<{ source: FileHandle; release(): Promise<void> }> {
    this.#refuseOver(Number(raw.headers['content-length']));
    if (raw.headers['content-type']?.startsWith('multipart/')) {
      throw new HttpError(415, 'Send the file itself as the body, not a form.');
    }
    if (this.#pending.has(key)) throw new ConflictError(ONE_AT_A_TIME);
    if (this.#readers.activeCount >= this.#readers.concurrency) throw new HttpError(429, BUSY);
    const upload: PendingFile = { body: raw, bytes: 0, isComplete: false };
    this.#pending.set(key, upload);
    let source: FileHandle | undefined;
    let freeReader: (() => void) | undefined;
    const release = async (): Promise<void> => {
      this.#pending.delete(key);
      freeReader?.();
      await source?.close();
    };
    try {
      source = await openUnlinked();
      await this.#save(upload, source);
      freeReader = await acquire(this.#readers);
      return { source, release };
    } catch (cause) {
      await release();
      if (cause instanceof HttpError) throw cause;
      if (raw.readableAborted) throw new InputError('The upload was cut short.');
      throw new UnavailableError(`An upload cannot be stored in ${tmpdir()}. Free some space, or set TMPDIR.`, {
        cause,
      });
    }
  }

  #refuseOver(bytes: number): void {
    if (!(bytes > this.maxBytes)) return;
    throw new HttpError(413, `The file is larger than the limit of ${this.maxBytes / MB} MB. Send it as zip or gzip.`);
  }

  /**
   * Limits disk use to one file of the maximum size for each reader. Past that, it aborts the largest unfinished
   * upload.
   */
  #makeRoom(): void {
    const live = [...this.#pending.values()].filter(({ body, isComplete }) => isComplete || !body.destroyed);
    if (live.reduce((sum, { bytes }) => sum + bytes, 0) <= this.maxBytes * this.#readers.concurrency) return;
    const [largest] = live.filter(({ isComplete }) => !isComplete).sort((a, b) => b.bytes - a.bytes);
    largest?.body.destroy(new HttpError(429, BUSY));
  }

  /** Writes at explicit offsets, which leaves the file's position at the start for the reader. */
  async #save(upload: PendingFile, file: FileHandle): Promise<void> {
    const stall = setTimeout(() => upload.body.destroy(), LONGEST_STALL_MS);
    try {
      for await (const chunk of upload.body.iterator({ destroyOnReturn: false })) {
        const position = upload.bytes;
        upload.bytes += chunk.length;
        this.#refuseOver(upload.bytes);
        this.#makeRoom();
        for (let offset = 0; offset < chunk.length; ) {
          offset += (await file.write(chunk, offset, chunk.length - offset, position + offset)).bytesWritten;
        }
        stall.refresh();
      }
      upload.isComplete = true;
    } finally {
      clearTimeout(stall);
    }
  }
}

export const uploadsOf = memoize(({ config }: Platform) => {
  const settings = readSettings(SETTINGS, config.env);
  return new Uploads(settings.SOJOURN_IMPORT_MAX_MB * MB, settings.SOJOURN_IMPORTS_AT_ONCE);
});
