import { SECOND } from '@sojourn/core/time';
import { type FileBatch, type FileKind, readFile, type Skip } from '@sojourn/sources/files/read';
import type { FileOptions } from './options.ts';

const CLEAR_LINE = '\r\x1b[K';

/** Shows on a terminal how far long work has come. */
export class ProgressLine {
  readonly #startedAt = performance.now();
  #shownAt = this.#startedAt;

  show(label: string, share: number): void {
    if (!process.stderr.isTTY || performance.now() - this.#shownAt < SECOND) return;
    this.#shownAt = performance.now();
    process.stderr.write(`${CLEAR_LINE}${label}: ${Math.floor(100 * share)}%\r`);
  }

  clear(): void {
    if (this.#shownAt > this.#startedAt) process.stderr.write(CLEAR_LINE);
  }
}

export function reportSkips(path: string, skipped: (Omit<Skip, 'first'> & { first?: string; what?: string })[]): void {
  for (const { what, reason, count, first } of skipped) {
    const where = first === undefined ? '' : ` (${count > 1 ? 'first at ' : ''}${first})`;
    console.error(`${path}: skipped ${count.toLocaleString('en')}${what ? ` of its ${what}` : ''}${where}: ${reason}`);
  }
}

/** Reads a file, telling standard error what was skipped and, on a terminal, how far a long read has come. */
export async function* readAndReport(path: string, options: FileOptions, kind?: FileKind): AsyncGenerator<FileBatch> {
  const { timeZone, dateOrder, encoding } = options;
  const line = new ProgressLine();
  let skipped: Skip[] = [];
  try {
    for await (const batch of readFile(path, { timeZone, dateOrder, encoding, kind })) {
      skipped = batch.skipped;
      if (batch.totalBytes > 0) line.show(path, batch.bytesRead / batch.totalBytes);
      yield batch;
    }
  } finally {
    line.clear();
  }
  reportSkips(path, skipped);
}
