import { type FileHandle, open, unlink } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { FileToImport } from '@sojourn/domain/imports/contents';
import { perPlatform } from '@sojourn/domain/platform';
import { ConflictError, InputError, UnavailableError } from '@sojourn/runtime/errors';
import { readSettings, wholeNumberSetting } from '@sojourn/runtime/settings';
import { newId } from '@sojourn/runtime/tokens';
import type { FileKind } from '@sojourn/sources/files/read';
import type { z } from 'zod';
import type { Api } from '../http/api.ts';
import { HttpError } from '../http/errors.ts';
import type { fileQuery } from './schemas.ts';

const SETTINGS = {
  SOJOURN_IMPORT_MAX_MB: wholeNumberSetting(1, 16_384).default(4096),
  SOJOURN_IMPORTS_AT_ONCE: wholeNumberSetting(1, 100).default(3),
};
const MB = 1024 * 1024;
export const ONE_AT_A_TIME = 'Your last file is still being read. Wait for it to finish.';

interface UploadRequest {
  raw: IncomingMessage;
  user: { id: string };
  query: z.infer<typeof fileQuery>;
}

export interface Upload extends FileToImport {
  /** Frees the file, and its turn. */
  release(): Promise<void>;
}

/** Leaves the bodies of these routes unread, whatever type they claim: a browser gives a file's own. */
export function takeRawBodies(api: Api): void {
  api.removeAllContentTypeParsers();
  api.addContentTypeParser('*', (_request, _body, done) => done(null));
}

/** The file loses its name at once, so nobody else can open it and not even a crash leaves it behind. */
async function openNameless(): Promise<FileHandle> {
  const path = join(tmpdir(), `sojourn-${newId()}`);
  const file = await open(path, 'wx+', 0o600);
  await unlink(path);
  return file;
}

/** The files that one process is receiving or reading. */
class Uploads {
  readonly maxBytes: number;
  readonly #atOnce: number;
  readonly #turns = new Set<string>();

  constructor(maxBytes: number, atOnce: number) {
    this.maxBytes = maxBytes;
    this.#atOnce = atOnce;
  }

  async receive({ raw, user, query: { name, ...options } }: UploadRequest, kind: FileKind): Promise<Upload> {
    const turn = `${user.id} ${kind}`;
    this.#refuseOver(Number(raw.headers['content-length']));
    if (raw.headers['content-type']?.startsWith('multipart/')) {
      throw new HttpError(415, 'Send the file itself as the body, not a form.');
    }
    if (this.#turns.has(turn)) throw new ConflictError(ONE_AT_A_TIME);
    if (this.#turns.size >= this.#atOnce) throw new HttpError(429, 'Other files are being read. Try again shortly.');
    this.#turns.add(turn);
    let source: FileHandle | undefined;
    const release = async (): Promise<void> => {
      this.#turns.delete(turn);
      await source?.close();
    };
    try {
      source = await openNameless();
      await this.#save(raw, source);
      return { source, name, options: { ...options, kind, asFields: true }, release };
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

  /** Each write names its position, which leaves the file's own at the start, for the reader. */
  async #save(body: IncomingMessage, file: FileHandle): Promise<void> {
    let position = 0;
    for await (const chunk of body.iterator({ destroyOnReturn: false })) {
      this.#refuseOver(position + chunk.length);
      for (let offset = 0; offset < chunk.length; ) {
        offset += (await file.write(chunk, offset, chunk.length - offset, position + offset)).bytesWritten;
      }
      position += chunk.length;
    }
  }
}

export const uploadsOf = perPlatform(({ config }) => {
  const settings = readSettings(SETTINGS, config.env);
  return new Uploads(settings.SOJOURN_IMPORT_MAX_MB * MB, settings.SOJOURN_IMPORTS_AT_ONCE);
});
